"""`whytree playground`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from whytree._cli.flags import ColumnFlags, Lang, ReadFlags

_MOST_ROWS = 2000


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

    from whytree._cli.terminal import Terminal
    from whytree._playground import server
    from whytree._playground.answer import Question, answer
    from whytree._playground.scenes import built_in_scenes

    with Terminal(lang) as terminal, server.listen(port) as listener:
        say = terminal.say
        scenes = built_in_scenes(say)
        with terminal.working(say("Reading")):
            if data is not None:
                own = _own_scene(data, columns, reading)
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


def _own_scene(data: str, columns: ColumnFlags, reading: ReadFlags) -> Any:
    """A sample of the table's rows, opening on the two columns that a small tree finds best."""
    import numpy as np

    import whytree
    from whytree._cli.dataset import load_dataset
    from whytree._pictures.regions import MOST_CATEGORIES
    from whytree._playground.scenes import Scene
    from whytree._table.values import kind_of
    from whytree._words import notify

    dataset = load_dataset(data, columns, reading)
    X, y = dataset.X, dataset.y
    if len(y) > _MOST_ROWS:
        notify("The playground uses a random {n:,} of the rows.", n=_MOST_ROWS)
        rows = np.sort(np.random.default_rng(0).permutation(len(y))[:_MOST_ROWS])
        X, y = X.iloc[rows], y.iloc[rows]
    is_text = {name: name in dataset.categorical or kind_of(X[name]) == "category" for name in X}
    X = X[[n for n in X if 1 < X[n].nunique() <= (MOST_CATEGORIES if is_text[n] else len(X))]]
    if X.empty:
        raise ValueError(f"{data} has no column of numbers, dates or a few categories to plot.")
    learner = (
        whytree.DecisionTreeClassifier if dataset.is_classes else whytree.DecisionTreeRegressor
    )
    ranked = np.argsort(-learner(max_depth=4).fit(X, y).feature_importances_, kind="stable")
    first, second = np.resize(ranked, 2).tolist()
    return Scene(
        X, y, dataset.is_classes, False, (first, second), tuple(dataset.categorical), dataset.labels
    )
