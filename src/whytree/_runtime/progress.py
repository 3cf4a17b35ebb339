"""Lets long work tell the user how far it has come, with no argument passed along."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Listener = Callable[[float], None]

_listener: ContextVar[Listener | None] = ContextVar("whytree_progress", default=None)


def report_progress(share_done: float) -> None:
    if (listener := _listener.get()) is not None:
        listener(share_done)


def progress_within(low: float, high: float) -> AbstractContextManager[None]:
    """Count the reports of one stage as that part of the whole."""
    outer = _listener.get()
    return progress_to(outer and (lambda share: outer(low + share * (high - low))))


@contextmanager
def progress_to(listener: Listener | None) -> Iterator[None]:
    """Send reports to `listener`. An outer loop passes None to silence the fits inside it."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


ShowStage = Callable[[str], AbstractContextManager[None]]

_show_stage: ContextVar[ShowStage | None] = ContextVar("whytree_stage", default=None)


def stage(name: str) -> AbstractContextManager[None]:
    """A named part of a long job, whose progress is shown from 0 to 1."""
    return nullcontext() if (show := _show_stage.get()) is None else show(name)


@contextmanager
def stages_shown_by(show: ShowStage) -> Iterator[None]:
    token = _show_stage.set(show)
    try:
        yield
    finally:
        _show_stage.reset(token)
