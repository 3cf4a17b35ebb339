"""Full disks, capped memory, signals and missing streams."""

import signal
import subprocess
import sys

import pytest

from tests.support import EXAMPLES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and devices")
CREDIT = str(EXAMPLES / "credit_synthetic.csv")
MAIN = "from whytree._cli.main import main; main()"


def python(code, *arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.run([sys.executable, "-c", code, *arguments], **options)


def limited(name, size):
    return f"import resource; resource.setrlimit(resource.{name}, ({size}, {size}))\n"


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv", "out.parquet", "out.csv.gz"])
def test_a_full_disk_names_the_file_and_keeps_the_old_one(cli, tmp_path, name):
    cli("fit", CREDIT, "--max-depth", 2, "--save", "model.json")
    (tmp_path / name).write_text("old")
    done = python(limited("RLIMIT_FSIZE", 5000) + MAIN, "predict", "model.json", CREDIT, "-o", name)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (2, f"Error: {name}: File too large.")
    assert "Traceback" not in done.stderr
    assert (tmp_path / name).read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {"model.json", name}


def test_a_full_disk_under_standard_output(cli):
    cli("fit", CREDIT, "--max-depth", 2, "--save", "model.json")
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = python(MAIN, "show", "model.json", stdout=full)
    assert (done.returncode, done.stderr) == (
        2,
        "Error: Standard output: No space left on device.\n",
    )


def test_a_save_that_is_terminated_leaves_nothing(tmp_path):
    code = """
import os, signal, whytree
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGTERM)
whytree.save(whytree.DecisionTreeClassifier().fit([[1]], [1]), "model.json")
"""
    assert python(code, cwd=tmp_path).returncode == -signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_standard_input_is_read_under_a_cap_on_address_space():
    text = (EXAMPLES / "weather.csv").read_text()
    done = python(limited("RLIMIT_AS", 6 << 30) + MAIN, "fit", "-", input=text)
    assert done.returncode == 0, done.stderr


def test_a_tree_is_drawn_without_standard_error(tmp_path):
    code = """
import os, sys, whytree
os.close(2)
sys.stderr = None
forest = whytree.RandomForestClassifier(2, verbose=1).fit([[1], [2]], ["a", "晴"])
whytree.draw(forest.estimators_[0], "tree.svg")
"""
    assert python(code, cwd=tmp_path).returncode == 0
    assert "<svg" in (tmp_path / "tree.svg").read_text("utf-8")
