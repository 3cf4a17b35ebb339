"""A folder of Parquet files, as pieces that can be read one at a time and anywhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.dataset

from whytree._files.records import index_first, ranged_indexes
from whytree._table.names import some_of

_PIECE_CELLS = 1 << 24  # unless one row group has more


@dataclass(frozen=True)
class Piece:
    """Some row groups of one file."""

    fragment: Any
    schema: Any  # of the whole folder
    ranges: dict[str, range]  # the columns that pandas stored as a range

    def read(self, names: Sequence[str] | None = None) -> Any:
        try:
            table = self.fragment.to_table(self.schema, columns=names)
        except (pyarrow.ArrowException, OSError) as error:
            raise ValueError(f"Cannot read {self.fragment.path}: {error}") from None
        for name in self.ranges.keys() & table.column_names:
            table = table.set_column(table.column_names.index(name), name, [self.ranges[name]])
        return table


def open_pieces(path: str) -> list[Piece]:
    """All files must have the same columns. Those in folder names, as in year=2024, come first."""
    try:
        whole_path = Path(path).resolve()  # since a worker has its own working folder
        dataset = pyarrow.dataset.dataset(whole_path, format="parquet", partitioning="hive")
        files = list(dataset.get_fragments())
        ranges = [ranged_indexes(file.physical_schema, file.metadata.num_rows) for file in files]
    except FileNotFoundError:
        raise ValueError(f"There is no Parquet folder or file {path}.") from None
    except (pyarrow.ArrowException, OSError) as error:
        raise ValueError(f"A cluster reads Parquet, but cannot read {path} so: {error}") from None
    held = [(file, own) for file, own in zip(files, ranges, strict=True) if file.metadata.num_rows]
    if not held:
        raise ValueError(f"{path} holds no Parquet files with rows.")
    keys = [field for field in dataset.schema if field.name not in files[0].physical_schema.names]
    schema = _common_schema(held, keys)
    return [piece for file, own in held for piece in _pieces(file, schema, own)]


def _common_schema(files: list[tuple[Any, dict[str, range]]], keys: list[Any]) -> Any:
    common = None
    for file, ranges in files:
        stored = [file.physical_schema.field(at) for at in index_first(file.physical_schema)]
        own = pyarrow.schema([*((name, pyarrow.int64()) for name in ranges), *stored])
        if common is not None and (odd := set(own.names) ^ set(common.names)):
            raise ValueError(
                f"{file.path} and {files[0][0].path} do not have the same columns: only one has "
                f"{some_of(sorted(odd))}."
            )
        try:
            common = pyarrow.unify_schemas([common or own, own], promote_options="permissive")
        except pyarrow.ArrowException as error:
            raise ValueError(f"{file.path} is unlike the files before it: {error}") from None
    assert common is not None
    return pyarrow.schema([*(key for key in keys if key.name not in common.names), *common])


def _pieces(file: Any, schema: Any, ranges: dict[str, range]) -> Iterator[Piece]:
    groups, start, stop = [], 0, 0
    for group in file.row_groups:
        groups.append(group.id)
        stop += group.num_rows
        if (stop - start) * len(schema) >= _PIECE_CELLS or group.id == file.num_row_groups - 1:
            own = {name: values[start:stop] for name, values in ranges.items()}
            yield Piece(file.subset(row_group_ids=groups), schema, own)
            groups, start = [], stop
