"""The playground's page, and the one question that it asks its server."""

from typing import Any

from whytree._pages.server import Action, Site
from whytree._pages.templates import render_page
from whytree._playground.answer import answer
from whytree._playground.question import MAX_DEPTH, Question
from whytree._playground.scenes import Maker
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Translator


def playground_site(scenes: dict[str, tuple[str, Maker]], command: str, say: Translator) -> Site:
    """`command` starts it again."""

    def respond(question: Question) -> dict[str, Any]:
        if question.scene not in scenes:
            raise WhytreeError(
                "bad_page_request", "There is no data set {name!r}.", name=question.scene
            )
        return answer(question, scenes[question.scene][1](question.noise), say)

    respond(Question(next(iter(scenes))))  # so that a table is refused before the page opens
    titles = [(key, title) for key, (title, _) in scenes.items()]
    fields = {"scenes": titles, "max_depth": MAX_DEPTH, "command": command}
    table = scenes["table"][1](0).fingerprint if "table" in scenes else ""
    page = render_page("playground.html", say, table=table, **fields)
    return Site(page, ("plot.js", "playground.js"), {"/tree": Action(Question, respond)}, say)
