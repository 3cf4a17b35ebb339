"""Serving the workbench until it is stopped."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import whytree
from whytree._cli.flags import PageFlags
from whytree._cli.terminal import Terminal, command_line
from whytree._files.reading import TableFile
from whytree._fit.edit_session import EditSession
from whytree._fit.inputs import read_labels
from whytree._pages import server
from whytree._wording.findings import WhytreeError
from whytree._workbench.origin import Origin, numbered
from whytree._workbench.replays import replay_command
from whytree._workbench.site import workbench_site
from whytree._workbench.workbench import Workbench


def origin_of(
    model_file: Path, data: str, file: TableFile, labels: Any, save: Path | None
) -> Origin:
    usual = numbered(model_file.with_name(f"{model_file.stem}-edited.json"))
    save = save or next(path for path in usual if not path.exists())
    reading = {
        name: value if isinstance(value, str | int) else sorted(value)
        for name, value in asdict(file.options).items()
        if value is not None and value is not False
    }
    words = ["whytree", *sys.argv[1:]]
    command = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if "--save" not in (before, word.partition("=")[0])
    ]
    return Origin(model_file, data, reading, file.matched, read_labels(labels), save, command)


def open_workbench(
    session: EditSession, origin: Origin, page: PageFlags, terminal: Terminal
) -> None:
    say = terminal.say
    workbench = Workbench(session, origin, say, terminal.notices)
    with server.listen(page.port) as listener:
        again = command_line(*[] if page.port else ["--port", str(listener.getsockname()[1])])
        with terminal.working(say("Reading")):
            site = workbench_site(workbench, again)
        address = server.address_of(listener)
        print(
            say("The workbench is at {address} until you press Ctrl-C.", address=address),
            flush=True,
        )
        try:
            server.serve(site, listener, page.browser)
        finally:
            if workbench.latest.fingerprint not in workbench.saved:
                _keep_unsaved(workbench)


def _keep_unsaved(workbench: Workbench) -> None:
    try:
        command = replay_command(workbench, workbench.latest)
    except WhytreeError:  # the tree that they were made on has been saved over
        whytree.save(workbench.latest.editor.model, path := workbench.origin.new_path())
        print(workbench.say("Saved the edited model to {path}", path=path))
    else:
        print(workbench.say("The last edits were not saved. This makes them again:"))
        print(command)
