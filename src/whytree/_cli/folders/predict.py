"""`whytree predict` on a cluster: each worker writes the results of its own partitions."""

from pathlib import Path

import numpy as np
import pandas as pd

from whytree._cli.flags import ClusterFlags
from whytree._cli.folders.cluster import cluster, open_folder
from whytree._cli.inputs import read_features
from whytree._cli.predictions import Additions
from whytree._cluster.tasks import for_each, gather
from whytree._engine.jit import Array
from whytree._files.atomic import new_folder
from whytree._files.grid import Grid
from whytree._files.options import ReadOptions
from whytree._files.reading import Header, TableFile
from whytree._words import notify


def predict_folder(path: str, output: Path, additions: Additions, where: ClusterFlags) -> None:
    with new_folder(output) as draft, cluster(where, None):
        frame = open_folder(path)
        header, schema = Header(path, list(frame.columns)), additions.model._model.schema
        for name in schema.names if schema.is_named else ():
            header.find(name, schema.names)  # to fail before any work
        partitions = frame.to_delayed()
        files = [str(draft / f"part-{number:06}.parquet") for number in range(len(partitions))]
        shared = path, additions, additions.names_beside(header.names)
        n_rows, n_unseen = gather(for_each(_write, partitions, files, shared=shared), sum)
    if n_unseen:
        notify(
            "{n:,} {n:row/rows} of {file} met a category unseen at that split in training, and "
            "took the split's default branch.",
            n=n_unseen,
            file=path,
        )
    notify("Wrote {n:,} {n:row/rows} to {path}.", n=n_rows, path=output)


def _write(
    partition: pd.DataFrame, file: str, label: str, additions: Additions, names: list[str]
) -> Array:
    """Returns how many rows there were, and how many of them met an unseen category."""
    if not len(partition):
        return np.zeros(2, int)
    cells, model = partition.set_axis(range(1, len(partition) + 1)), additions.model
    X = read_features(model, TableFile(label, ReadOptions(), grid=Grid(cells, list(cells))))
    cells.assign(**dict(zip(names, additions.columns(X), strict=True))).to_parquet(
        file, index=False
    )
    return np.array([len(X), model._model.unseen(model._encode(X)).any(axis=1).sum()])
