"""`whytree playground`"""

from pathlib import Path
from typing import Annotated

from whytree._cli.flags import PageFlags
from whytree._fit.flags import Flag
from whytree._fit.settings import ColumnSettings, Lang, ReadSettings, SampleSettings


def playground(
    data: Annotated[
        str | None, Flag("A table to offer beside the built-in ones.", "[DATA]", names=("DATA",))
    ] = None,
    *,
    page: PageFlags,
    columns: ColumnSettings,
    lang: Lang = "en",
    reading: ReadSettings,
) -> None:
    """Try the learners on a local page: move sliders, add points, and watch the tree grow."""
    from dataclasses import replace

    from whytree._cli.terminal import Terminal, command_line
    from whytree._fit.inputs import load_dataset
    from whytree._pages import server
    from whytree._playground.scenes import built_in_scenes, scene_of
    from whytree._playground.site import playground_site

    with Terminal(lang) as terminal, server.listen(page.port) as listener:
        say = terminal.say
        scenes = built_in_scenes(say)
        with terminal.working(say("Reading")):
            if data is not None:
                own = scene_of(load_dataset(data, columns, SampleSettings(), reading), data)
                own = replace(own, notes=tuple(terminal.notices))
                scenes = {"table": (Path(data).name, lambda _: own), **scenes}
            again = command_line(*[] if page.port else ["--port", str(listener.getsockname()[1])])
            site = playground_site(scenes, again, say)
        address = server.address_of(listener)
        print(
            say("The playground is at {address} until you press Ctrl-C.", address=address),
            flush=True,
        )
        server.serve(site, listener, page.browser)
