"""`whytree playground`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from whytree._cli.flags import ColumnFlags, Lang, ReadFlags


def playground(
    data: Annotated[
        str | None, Argument(metavar="[DATA]", help="A table to offer beside the built-in ones.")
    ] = None,
    *,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="The port; 0 picks a free one.")
    ] = 0,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    columns: ColumnFlags,
    lang: Lang = "en",
    reading: ReadFlags,
) -> None:
    """Try the learners on a local page: move sliders, add points, and watch the tree grow."""
    import threading
    import webbrowser

    from whytree._cli.inputs import load_dataset
    from whytree._cli.terminal import Terminal
    from whytree._playground import server
    from whytree._playground.answer import Question, answer
    from whytree._playground.scenes import built_in_scenes, scene_of

    with Terminal(lang) as terminal, server.listen(port) as listener:
        say = terminal.say
        scenes = built_in_scenes(say)
        with terminal.working(say("Reading")):
            if data is not None:
                own = scene_of(load_dataset(data, columns, reading), data)
                scenes = {"table": (Path(data).name, lambda _: own), **scenes}
            key, (_, make) = next(iter(scenes.items()))
            answer(Question(key), make(0.3), say)  # so that the page does not wait for compiling

        port = listener.getsockname()[1]
        address = f"http://{server.HOST}:{port}/"
        print(
            say("The playground is at {address} until you press Ctrl-C.", address=address),
            flush=True,
        )
        if browser:  # on a thread, as a browser in the terminal would block
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve(server.create_app(scenes, port, say), listener)
