"""Each public name describes all its parameters and its result, and has an example that runs."""

import doctest
import inspect
import re
from operator import attrgetter

import matplotlib.pyplot as plt
import pytest

import whytree

NAMES = [*whytree.__all__, "dask.fit", "dask.predict"]
public = pytest.mark.parametrize("name", NAMES)


def section(thing, heading):
    pattern = rf"^{heading}\n-+\n(.*?)(?=^[A-Z]\w+\n---|\Z)"
    found = re.search(pattern, inspect.getdoc(thing) or "", re.DOTALL | re.MULTILINE)
    return found[1] if found else ""


def assert_has_its_parameters(thing):
    described = re.findall(r"^\**(\w+) : .+\n    \S", section(thing, "Parameters"), re.MULTILINE)
    assert described == [each for each in inspect.signature(thing).parameters if each != "self"]


@public
def test_parameters_and_results_are_described(name):
    thing = attrgetter(name)(whytree)
    if not inspect.isclass(thing):
        assert_has_its_parameters(thing)
        assert section(thing, "Returns")
        return
    if hasattr(thing, "fit"):  # the other classes are results, which users do not construct
        assert_has_its_parameters(thing)
    assert section(thing, "Attributes") or name == "Picture"
    for own, method in inspect.getmembers(thing, inspect.isfunction):
        if method.__module__.startswith("whytree") and own[0] != "_":
            assert_has_its_parameters(method)
            assert section(method, "Returns"), own


@public
def test_the_example_prints_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = section(attrgetter(name)(whytree), "Examples")
    test = doctest.DocTestParser().get_doctest(source, {}, name, None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    plt.close("all")
    assert result.attempted > 1 and result.failed == 0
