"""The workbench's page, and what it may ask of its server."""

from functools import partial

from whytree._export.sql_dialects import DIALECTS
from whytree._pages.server import Action, Site
from whytree._pages.templates import render_page
from whytree._wording.formats import printable
from whytree._workbench.answer import Question, answer
from whytree._workbench.files import Wanted, download, saved
from whytree._workbench.origin import version_of
from whytree._workbench.workbench import Workbench

_SCRIPTS = "edits.js", "splitter.js", "workbench_view.js", "workbench.js"


def workbench_site(workbench: Workbench, command: str) -> Site:
    """`command` starts it again."""
    answer(Question(), workbench)  # so that the page does not wait for the first figures
    page = render_page(
        "workbench.html",
        workbench.say,
        target=printable(workbench.session.original.target.name),
        has_held_out=workbench.session.held_out is not None,
        save_path=workbench.origin.save,
        first_tree=workbench.first.fingerprint,
        file_version=version_of(workbench.origin.save),
        dialects=[dialect.name for dialect in DIALECTS],
        command=command,
        scripts=list(_SCRIPTS),
    )
    actions = {
        "/tree": Action(Question, partial(answer, workbench=workbench)),
        "/save": Action(Wanted, partial(saved, workbench=workbench)),
        "/download": Action(Wanted, partial(download, workbench=workbench)),
    }
    return Site(page, _SCRIPTS, actions, workbench.say)
