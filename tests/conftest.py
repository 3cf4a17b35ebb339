import sys
import warnings
from typing import NamedTuple

import pytest

from whytree._cli.main import main
from whytree._words import Notice

pytest.register_assert_rewrite("tests.support")


@pytest.fixture(autouse=True)
def quiet_notices():
    """A test that cares about a notice asks for it with `pytest.warns`."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)
        yield


class Run(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["whytree", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        result = Run(ending.value.code, *capsys.readouterr())
        assert result.code == code, result.err
        return result

    return run
