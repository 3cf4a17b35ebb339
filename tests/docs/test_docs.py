"""The manual's examples run, its links lead somewhere, and it covers the public surface."""

import doctest
import json
import re
import shlex
import shutil
import subprocess
import sys

import nbclient
import nbformat
import pandas as pd
import pytest

from tests.support import EXAMPLES, ROOT, onnx_runtime

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), EXAMPLES / "README.md"])
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}
FLAGS = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", TEXTS[page], re.DOTALL | re.MULTILINE)


def commands(page):
    lines = [line.split(".venv/bin/")[-1] for line in "".join(blocks(page, "sh")).splitlines()]
    return [shlex.split(line)[1:] for line in lines if line.startswith("whytree ")]


def pages(with_any):
    return pytest.mark.parametrize(
        "page", list(filter(with_any, PAGES)), ids=lambda p: p.relative_to(ROOT).as_posix()
    )


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pages(lambda page: blocks(page, "pycon"))
def test_python_examples_print_what_the_page_shows(page, clone):
    source = "\n".join(blocks(page, "pycon"))
    if "onnxruntime" in source:
        onnx_runtime()
    test = doctest.DocTestParser().get_doctest(source, {}, page.name, None, 0)
    wide = "display.width", 200, "display.max_columns", 20, "display.max_colwidth", 100
    with pd.option_context(*wide):
        result = doctest.DocTestRunner(optionflags=FLAGS).run(test)
    assert result.attempted > 0 == result.failed


@pages(commands)
def test_commands_succeed(page, clone, cli, tmp_path):
    for command in commands(page):
        cli(*command)
        for flag in {"--save", "--output", "--picture", "--report"} & {*command}:
            assert (tmp_path / command[command.index(flag) + 1]).stat().st_size


@pytest.mark.parametrize(
    ("name", "shown"), [("textbook_zh", "0.247"), ("credit_policy", "late_payments")]
)
def test_the_notebooks_run_and_draw_their_trees(name, shown, clone):
    notebook = nbformat.read(f"examples/{name}.ipynb", as_version=4)
    nbclient.execute(notebook, cwd="examples")
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", [])]
    assert shown in str(outputs)
    assert any("image/svg+xml" in each.get("data", {}) for each in outputs)


@pages(None)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", TEXTS[page], flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        target = (page.parent / path).resolve() if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", TEXTS[target], re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_contents_list_every_page():
    contents = ROOT / "docs" / "index.md"
    listed = {
        (contents.parent / path).resolve() for path in re.findall(r"\]\((.*?)\)", TEXTS[contents])
    }
    assert listed == set(PAGES) - {contents}


def test_every_page_of_the_manual_has_an_example_that_runs():
    lacking = [p.stem for p in ROOT.glob("docs/**/*.md") if not blocks(p, "pycon") + commands(p)]
    assert sorted(lacking) == ["architecture", "benchmarks", "glossary", "index"]


def test_every_json_key_is_in_the_manual(cli):
    results = json.loads(cli("fit", EXAMPLES / "weather.csv", "--steps", "--json").out)
    page = TEXTS[ROOT / "docs" / "command-line.md"]
    assert [key for key in [*results, *results["scores"]] if f"`{key}`" not in page] == []


def test_ci_runs_the_test_command_of_both_readmes():
    script = (ROOT / ".ci" / "run").read_text(encoding="utf-8")
    for readme in ROOT.glob("README*.md"):
        (command,) = [block for block in blocks(readme, "sh") if "pytest" in block]
        assert command in script


def test_the_made_up_tables_come_from_their_scripts(tmp_path):
    for script in "make_credit.py", "make_loans.py", "make_trial.py":
        subprocess.run([sys.executable, EXAMPLES / script, tmp_path], check=True)
    made = list(tmp_path.iterdir())
    assert len(made) == 5
    for path in made:
        assert path.read_text() == (EXAMPLES / path.name).read_text()


def test_every_code_in_the_manual_is_one_that_is_raised():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("src/**/*.py"))
    raised = re.findall(r'(?:notify|warn)\(\s*"(\w+)"', source)
    listed = TEXTS[ROOT / "docs" / "findings.md"].partition("## Codes")[2]
    codes = re.findall(r"`(\w+)`", listed)
    assert codes and [code for code in codes if code not in raised] == []
