"""`whytree fit` on a table that fits in memory."""

from typing import Any

from whytree._analysis.evaluation import score_rows
from whytree._analysis.screening import warn_of_blanks, warn_of_giveaways, warn_of_repeats
from whytree._cli.dataset import load_dataset
from whytree._cli.fit import TreeFlags
from whytree._cli.fit_results import Outcome, rows_scored
from whytree._cli.flags import ColumnFlags, ReadFlags
from whytree._cli.inputs import open_table, rows_for
from whytree._cli.terminal import Terminal
from whytree._cli.training import Trained, held_out_share, train
from whytree._model.folds import hold_out


def fit_file(
    path: str,
    test: str | None,
    test_size: float | None,
    validation: str | None,
    columns: ColumnFlags,
    flags: TreeFlags,
    reading: ReadFlags,
    terminal: Terminal,
) -> Outcome:
    say = terminal.say
    with terminal.working(say("Reading")):
        data = load_dataset(path, columns, reading)
        test_file, validation_file = (
            None if other is None else open_table(other, reading.for_other_file(), True)
            for other in (test, validation)
        )
    n_rows, n_blanks = len(data.y), data.X.isna().sum()
    warn_of_blanks(n_blanks / n_rows)
    share = held_out_share(0.0 if test_file else test_size, n_rows)
    held = hold_out(data.y, share, data.is_classes, flags.seed)
    with terminal.working(say("Growing")):
        trained = train(data, ~held, flags, validation_file, say.lang)
        warn_of_giveaways(trained.X, trained.y, data.is_classes, data.categorical)
    held_out = (data.X[held], data.y[held]) if held.any() else None
    held_out = rows_for(trained.model, test_file) if test_file else held_out
    scores = _score(trained, held_out)
    return Outcome(trained, n_rows, n_blanks.tolist(), data.left_out, scores, held_out)


def _score(trained: Trained, held_out: tuple[Any, Any] | None) -> dict[str, Any]:
    model = trained.model
    train = model.sample(trained.X, trained.y)
    if held_out is None:
        return rows_scored(len(trained.y), 0, 0) | score_rows(model, train)
    test = model.sample(*held_out)
    counts = rows_scored(len(trained.y), len(test.y), warn_of_repeats(train, test))
    return counts | score_rows(model, test)
