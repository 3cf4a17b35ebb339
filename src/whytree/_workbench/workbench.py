"""The editors behind the page. The page holds the list of edits, so a reload loses nothing."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal
from weakref import WeakValueDictionary

import msgspec
from msgspec import Meta, Struct

from whytree._editing.editor import Editor
from whytree._editing.history import words_of
from whytree._editing.replaying import applied
from whytree._fit.edit_session import EditSession, Scores
from whytree._model.tree import Tree
from whytree._wording.findings import WhytreeError, collect_findings
from whytree._wording.phrases import Translator
from whytree._workbench.origin import Origin

MOST_EDITS = 300


class Edit(Struct, forbid_unknown_fields=True):
    edit: Literal["split", "collapse", "grow", "round", "predict_as", "decide"]
    arguments: dict[str, Any]


Edits = Annotated[list[Edit], Meta(max_length=MOST_EDITS)]


@dataclass(eq=False)
class Stage:
    """The tree after some edits."""

    editor: Editor
    notices: list[str]
    workbench: "Workbench"
    _scores: dict[int | None, Scores] = field(default_factory=dict)

    @property
    def positive(self) -> int | None:
        return self.editor._model.positive_class()

    def scores(self, positive: int | None) -> Scores:
        if positive not in self._scores:
            self._scores[positive] = self.workbench.session.scores(self.editor._model, positive)
        return self._scores[positive]

    @cached_property
    def fingerprint(self) -> str:
        """The same after the tree is saved, and opened again on the same rows."""
        model, say = self.editor._model, Translator("en")
        tree, edits = model.tree, [words_of(entry, say) for entry in model.history]
        shape = [each.tolist() for each in (tree.feature, tree.threshold, tree.rows)]
        return hashlib.sha256(repr((model.schema.names, shape, edits)).encode()).hexdigest()[:12]


class Workbench:
    def __init__(
        self, session: EditSession, origin: Origin, say: Translator, notices: Sequence[str]
    ) -> None:
        self.session, self.origin, self.say = session, origin, say
        self.first = self.latest = Stage(session.start, list(notices), self)
        self.in_model_file = self.first  # until that file is saved over
        self.saved = {self.first.fingerprint}
        self._after = lru_cache(2 * MOST_EDITS)(self._work_out)
        self._known: WeakValueDictionary[str, Stage] = WeakValueDictionary()

    def stages(self, edits: Sequence[Edit]) -> list[Stage]:
        """Before any edit, and after each."""
        stages = [self.first]
        for edit in edits:
            stages.append(self._after(stages[-1], msgspec.json.encode(edit)))
        self._known.setdefault(stages[-1].fingerprint, stages[-1])
        return stages

    def _work_out(self, before: Stage, edit: bytes) -> Stage:
        with collect_findings() as findings:
            try:
                editor = applied(before.editor, msgspec.json.decode(edit))
            except TypeError as error:  # the page's address may have been changed by hand
                raise WhytreeError(
                    "bad_page_request", "The page's setting {name} is not valid.", name="edits"
                ) from error
        return Stage(editor, [each.text(self.say.lang) for each in findings], self)

    def followed(self, node: int, seen: str, stage: Stage) -> int:
        """The number in this stage of a node that was picked in the tree with that fingerprint."""
        earlier = self._known.get(seen)
        found = None
        if earlier is not None:
            found = _same_node(earlier.editor._model.tree, node, stage.editor._model.tree)
        if found is None:
            raise WhytreeError(
                "node_is_gone",
                "The last edit took away the node that you picked, so nothing more was done.",
            )
        return found


def _same_node(old: Tree, node: int, new: Tree) -> int | None:
    """It is reached by the same branches of splits on the same columns."""
    if node >= len(old):
        return None
    found = 0
    for step in old.path_to(node)[1:]:
        parent = int(old.parent[step])
        before, after = old.children(parent), new.children(found)
        if old.feature[parent] != new.feature[found] or len(before) != len(after):
            return None
        found = after[before.index(step)]
    return found
