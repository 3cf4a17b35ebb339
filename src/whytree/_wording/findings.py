"""What a user should know, and what a user got wrong, as data that a program can act on."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

from whytree._wording.docstrings import documented
from whytree._wording.formats import as_plain_data, printable
from whytree._wording.phrases import Language, Message, Translator

Level = Literal["note", "warning", "error"]


class _Coded(Message, Exception):
    level: Level

    def __init__(self, code: str, template: str | None = None, /, **facts: Any) -> None:
        if template is None:  # warning filters and process pools rebuild one from its text alone
            code, template, facts = "", "{text}", {"text": code}
        Message.__init__(self, template, **facts)
        self.code, self.args = code, (self.text(),)

    @property
    def columns(self) -> list[str]:
        """The columns of the table that it is about."""
        named = [self.facts["column"]] if "column" in self.facts else self.facts.get("columns", [])
        causes = (each for each in self.facts.values() if isinstance(each, _Coded))
        return [*named, *(name for cause in causes for name in cause.columns)]

    def to_dict(self, lang: Language = "en") -> dict[str, Any]:
        """Give it as data that is ready for JSON.

        Returns
        -------
        dict
            Its `code`, `level`, `columns`, `facts` and `text`.
        """
        facts = {k: v.text(lang) if isinstance(v, Message) else v for k, v in self.facts.items()}
        parts = {"code": self.code, "level": self.level, "columns": self.columns, "facts": facts}
        return as_plain_data(parts | {"text": self.text(lang)})

    def __repr__(self) -> str:
        return f"<{self.level} {self.code}: {self}>"


@documented
class Finding(_Coded, UserWarning):
    """Something about a table or a model that its owner should know.

    The results of `fit`, `evaluate` and `monitor` keep their findings. Everything but `fit` raises
    them as Python warnings, which `warnings.simplefilter("ignore", whytree.Finding)` silences.

    Attributes
    ----------
    code : str
        Names the cause. It is the same in every release and language.
    level : {"note", "warning"}
        A note tells what was done or assumed. A warning tells why a result may mislead.
    columns : list of str
        The columns that it is about.
    facts : dict
        The values that `text` puts into words. The words may change between releases.

    Examples
    --------
    >>> import whytree
    >>> result = whytree.fit({"sky": ["sun", "rain"] * 5, "plan": ["go", "stay"] * 5})
    >>> result.findings[0].code
    'too_small_to_split'
    """

    __module__ = "whytree"
    level: Level = "note"


class WhytreeError(_Coded, ValueError):
    """Input that whytree refuses. It is a `ValueError`, with the parts of a `Finding`.

    Attributes
    ----------
    code : str
        Names the cause. It is the same in every release and language.
    level : {"error"}
        Always "error".
    columns : list of str
        The columns that it is about.
    facts : dict
        The values that `text` puts into words.

    Examples
    --------
    >>> import whytree
    >>> try:
    ...     whytree.DecisionTreeClassifier(max_depth=0).fit([[0], [1]], ["a", "b"])
    ... except whytree.WhytreeError as error:
    ...     print(error.code, error.facts["name"])
    bad_argument max_depth
    """

    __module__ = "whytree"
    level: Level = "error"


class MissingExtraError(WhytreeError, ImportError):
    """To a program it is a failed import too."""


# The lists that are being filled, the innermost last, each with whether it passes findings on.
_collectors: ContextVar[tuple[tuple[list[Finding], bool], ...]] = ContextVar(
    "whytree_findings", default=()
)


def notify(code: str, template: str, /, **facts: Any) -> None:
    """Tell what was done or assumed."""
    _issue(Finding(code, template, **facts))


def warn(code: str, template: str, /, **facts: Any) -> None:
    """Tell why a result may mislead."""
    finding = Finding(code, template, **facts)
    finding.level = "warning"
    _issue(finding)


def _issue(finding: Finding) -> None:
    for found, passes_on in reversed(_collectors.get()):
        if all(finding.args != other.args for other in found):
            found.append(finding)
        if not passes_on:
            return
    warnings.warn(finding, stacklevel=3)


@contextmanager
def collect_findings(passes_on: bool = False) -> Iterator[list[Finding]]:
    """Keep this thread's findings, each once. Unless they are passed on, that silences them."""
    found: list[Finding] = []
    token = _collectors.set((*_collectors.get(), (found, passes_on)))
    try:
        yield found
    finally:
        _collectors.reset(token)


def file_error(error: OSError) -> WhytreeError:
    """Python has the system's reasons only in English, so the usual ones are worded here."""
    usual = (
        Message("No such file or directory"),
        Message("No such folder"),
        Message("Is a directory"),
        Message("Not a directory"),
        Message("This is a folder, not a file"),
        Message("This exists already; name a new folder"),
        Message("Permission denied"),
        Message("No space left on device"),
    )
    reason = error.strerror or str(error)
    why = next((each for each in usual if str(each) == reason), reason)
    if not error.filename:
        return WhytreeError("system_error", "{why}.", why=why)
    return WhytreeError("file_error", "{path}: {why}.", path=error.filename, why=why)


def as_note(finding: Finding, say: Translator) -> str:
    return say("Note: {text}", text=printable(finding.text(say.lang)))


def findings_as_data(findings: Sequence[Finding], lang: Language) -> dict[str, Any]:
    """The two keys that every command's JSON has."""
    found = [each.to_dict(lang) for each in findings]
    return {"notices": [each["text"] for each in found], "findings": found}
