import json

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest

import whytree
from tests.support import EXAMPLES, random_table
from whytree._files import folder


def write_folder(table, path):
    path.mkdir()
    for number, rows in enumerate([slice(0), slice(0, 150), slice(150, None)]):
        table[rows].to_parquet(path / f"{number}.parquet", index=False)
    table.to_parquet(path.with_suffix(".parquet"), index=False)


def typed_table(seed, n_classes):
    X, y = random_table(seed, 400, n_classes)
    X = X[["real", "word", "flag", "day"]].assign(
        word=X["word"].str.strip().str.lower(), day=X["day"].dt.date
    )
    return X.assign(id=np.arange(len(y)), target=y.mask(y.index % 57 == 3))


@pytest.mark.parametrize("n_classes", [0, 3])
def test_a_folder_gives_the_results_of_one_file(cli, client, tmp_path, n_classes):
    write_folder(typed_table(0, n_classes), tmp_path / "train")
    write_folder(typed_table(1, n_classes).replace({"word": {"a": "new"}}), tmp_path / "test")
    fit = "fit", "--max-depth", 4, "--max-bins", 400, "--json", "--save", "model.json"
    there = "--scheduler", client.scheduler.address
    expected = json.loads(cli(*fit, "train.parquet", "--test", "test.parquet").out)
    results = json.loads(cli(*fit, "train", "--test", "test", *there).out)
    for key in ("scores", "baseline", "importances"):
        assert results.pop(key) == pytest.approx(expected.pop(key))
    assert any("dropped for a missing target" in notice for notice in results["notices"])
    told = {key: results[key] for key in ("notices", "findings")}
    from_rows = {"repeated_test_rows": None, "stability": None}  # which a cluster does not bring in
    assert results.pop("intervals").keys() == expected.pop("intervals").keys()
    assert results == expected | told | from_rows
    assert results["left_out"] == ["id"]

    predict = "predict", "model.json", "--explain", *["--proba"] * bool(n_classes)
    cli(*predict, "test.parquet", "--output", "out.parquet")
    assert "met a category unseen" in cli(*predict, "test", "--output", "out", *there).err
    written, wanted = (pd.read_parquet(tmp_path / name) for name in ("out", "out.parquet"))
    pd.testing.assert_frame_equal(written.convert_dtypes(), wanted.convert_dtypes())
    assert "exists already" in cli(*predict, "test", "--output", "out", *there, code=2).err


@pytest.mark.parametrize(
    "labels", [[0.5, 1.5], pd.to_datetime(["2024-01-01", "2024-01-02"]), [False, True], ["a", "b"]]
)
def test_an_index_a_short_first_file_and_any_classes_are_as_in_a_file(
    cli, client, tmp_path, labels
):
    cities = np.arange(2000) % 40
    table = pd.DataFrame({"group": np.arange(2000) // 7 % 3, "city": [f"c{n}" for n in cities]})
    table = table.assign(y=pd.Series(labels).array.take((cities + table["group"] // 2) % 2))
    (tmp_path / "data").mkdir()
    for name, rows in {"data/0": slice(15), "data/1": slice(15, None), "all": slice(None)}.items():
        table[rows].set_index("group").to_parquet(tmp_path / f"{name}.parquet")
    fit = "fit", "--task", "classification", "--max-depth", 3, "--test-size", 0, "--json"
    expected = json.loads(cli(*fit, "all.parquet").out)
    results = json.loads(cli(*fit, "data", "--scheduler", client.scheduler.address).out)
    assert (results["tree"], results["classes"]) == (expected["tree"], expected["classes"])
    assert results["scores"]["accuracy"] == 1


def test_prediction_passes_every_kind_of_column_through_under_one_schema(cli, client, tmp_path):
    table = pd.DataFrame(
        {
            "big": pd.array([2**60 + 1, 2**60 + 2, 2**60 + 3, None], "Int64"),
            "list": [[1], [], [2], None],
            "x": [1, 2, 8.5, 9],
            "y": list("aabb"),
        }
    ).rename_axis("row")
    for key, part in {
        "key=1": table[:2].astype({"x": int}),
        "key=__HIVE_DEFAULT_PARTITION__": table[2:],
    }.items():
        (tmp_path / "data" / key).mkdir(parents=True)
        part.to_parquet(tmp_path / "data" / key / "0.parquet", row_group_size=1)
    there = "--scheduler", client.scheduler.address
    results = json.loads(cli("fit", "data", "--json", "--save", "model.json", *there).out)
    assert list(results["columns"]) == ["key", "row", "big", "list", "x"]
    cli("predict", "model.json", "data", "--output", "out", *there)
    assert pyarrow.parquet.read_table(tmp_path / "out").to_pydict() == {
        "key": [1, 1, None, None],
        "row": [0, 1, 2, 3],
        "big": [2**60 + 1, 2**60 + 2, 2**60 + 3, None],
        "list": [[1], [], [2], None],
        "x": [1, 2, 8.5, 9],
        "y": list("aabb"),
        "prediction": list("aabb"),
    }


def test_a_large_file_is_read_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "_PIECE_CELLS", 8)
    pd.DataFrame({"x": range(10)}).rename_axis("row").to_parquet(
        tmp_path / "0.pq", row_group_size=2
    )
    tables = [piece.read().to_pydict() for piece in folder.open_pieces(str(tmp_path))]
    assert tables == [{"row": rows, "x": rows} for rows in ([0, 1, 2, 3], [4, 5, 6, 7], [8, 9])]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"y": [1]}, "only one has 'x'"),
        ({"x": [1], "z": [1], "y": [1]}, "only one has 'z'"),
        ({"x": ["a"], "y": [1]}, "1.pq is unlike"),
    ],
)
def test_files_that_differ_are_named(tmp_path, other, message):
    pd.DataFrame({"x": [0], "y": [0]}).to_parquet(tmp_path / "0.pq")
    pd.DataFrame(other).to_parquet(tmp_path / "1.pq")
    with pytest.raises(ValueError, match=message):
        folder.open_pieces(str(tmp_path))


def test_a_folder_starts_a_local_cluster_and_holds_rows_out(cli, tmp_path):
    table = pd.read_csv(EXAMPLES / "credit_synthetic.csv")
    write_folder(
        table.assign(outcome=(table["outcome"] == "bad").mask(table.index == 200).astype(float)),
        tmp_path / "credit",
    )
    run = cli("fit", "credit", "--n-jobs", 1, "--class-weight", "1=2", "--json", "--save", "m.json")
    results = json.loads(run.out)
    assert results["train_rows"] + results["test_rows"] == 3999
    assert results["test_rows"] == pytest.approx(1000, abs=90)
    assert (results["depth"], results["scores"]["auc"] > 0.7) == (8, True)
    assert whytree.load(tmp_path / "m.json").classes_.dtype == np.int64


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["data", "--algorithm", "id3"], "does not support --algorithm id3"),
        (["data", "--report", "r.html"], "does not support --report"),
        (["data", "--prune", "cv"], "does not support --prune"),
        (["data", "--criterion", "poisson"], "does not support criterion"),
        (["data", "--delimiter", ";"], "--delimiter does not apply"),
        (["data", "--target", "nothing"], "no column 'nothing'"),
        (["coded", "--test", "worded"], "another type than the model's classes"),
        (["nowhere"], "no Parquet folder"),
        (["empty"], "holds no Parquet files"),
        ([EXAMPLES / "weather.csv"], "reads Parquet"),
    ],
)
def test_mistakes_are_named(cli, client, tmp_path, arguments, message):
    write_folder(typed_table(0, 0), tmp_path / "data")
    for name, classes in {"coded": [0, 1], "worded": ["no", "yes"]}.items():
        write_folder(pd.DataFrame({"x": [0.5, 1.5] * 100, "y": classes * 100}), tmp_path / name)
    (tmp_path / "empty").mkdir()
    assert message in cli("fit", *arguments, "--scheduler", client.scheduler.address, code=2).err
