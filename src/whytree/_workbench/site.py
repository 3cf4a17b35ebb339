"""The workbench's page, and what it may ask of its server."""

from functools import partial

from whytree._export.sql_dialects import DIALECTS
from whytree._pages.server import Action, Site
from whytree._pages.templates import render_page
from whytree._text.formats import printable
from whytree._workbench.answer import Question, answer
from whytree._workbench.bench import Bench
from whytree._workbench.files import Wanted, download, saved


def workbench_site(bench: Bench, command: str) -> Site:
    """`command` starts it again."""
    answer(Question(), bench)  # so that the page does not wait for compiling
    page = render_page(
        "workbench.html",
        bench.say,
        target=printable(bench.desk.original.target.name),
        has_held_out=bench.desk.held_out is not None,
        save_path=bench.origin.save,
        dialects=[dialect.name for dialect in DIALECTS],
        command=command,
    )
    actions = {
        "/tree": Action(Question, partial(answer, bench=bench)),
        "/save": Action(Wanted, partial(saved, bench=bench)),
        "/download": Action(Wanted, partial(download, bench=bench)),
    }
    return Site(page, ("splitter.js", "workbench.js"), actions, bench.say)
