"""What `whytree fit` reports, for people and as JSON."""

from pathlib import Path
from typing import Any

from whytree._cli import describe
from whytree._cli.fit_choice import choice_as_data, print_choice, print_teaching
from whytree._cli.steps import print_steps, steps_as_data
from whytree._cli.terminal import Terminal, command_line, print_table
from whytree._editing.history import words_of
from whytree._estimators.unwrap import tree_model_of
from whytree._model.model import TreeModel
from whytree._text.flagged_rules import flagged_rules
from whytree._text.formats import printable
from whytree._text.scores import confusion_table, score_table
from whytree._text.tree_text import export_text
from whytree._text.wording import Wording
from whytree._words import Translator
from whytree._workflow.training import Outcome

_MOST_FLAGGED_SHOWN = 12


def write_report(outcome: Outcome, path: Path, terminal: Terminal) -> None:
    from whytree._report import case, report

    trained, (X_test, y_test) = outcome.trained, outcome.held_out or (None, None)
    with terminal.working(terminal.say("Writing the report")):
        reviewed = case.Case(
            trained.model, trained.X, trained.y, X_test, y_test, None, terminal.say
        )
        reviewed.search = trained.search
        report.write_report(reviewed, path, terminal.notices, command_line())


def results_as_data(outcome: Outcome, steps: bool, terminal: Terminal) -> dict[str, Any]:
    trained = outcome.trained
    model, say = trained.model, terminal.say
    schema = model.schema
    results = {
        "task": "classification" if model.target.is_classes else "regression",
        "target": trained.y.name,
        "estimator": model.learner.name,
        "parameters": model.learner.arguments,
        "columns": {column.name: column.kind for column in schema},
        "left_out": outcome.left_out,
        **choice_as_data(outcome),
        **describe.size_of(model),
        "tree": export_text(model, lang=say.lang) if isinstance(model, TreeModel) else None,
        "importances": dict(zip(schema.names, model.importances(), strict=True)),
        **outcome.scores,
        "decision": outcome.evaluation._decision
        if outcome.evaluation and model.target.cut_off
        else None,
    }
    if steps:
        results["steps"] = steps_as_data(tree_model_of(model), trained.X, trained.y, say)
    return results | {"notices": terminal.notices}


def print_results(outcome: Outcome, steps: bool, say: Translator) -> None:
    trained, scores = outcome.trained, outcome.scores
    model = trained.model
    describe.print_task(model, say)
    print(
        say(
            "Rows: {n:,}, of which {train:,} grew the tree",
            n=outcome.n_rows,
            train=scores["train_rows"],
        )
    )
    print()
    describe.print_columns(model, outcome.n_blanks, say)
    print()
    print_choice(trained, say)
    if edits := getattr(model, "history", ()):
        print("".join(f"{printable(words_of(entry, say))}\n" for entry in edits))
    if steps:
        print_steps(tree_model_of(model), trained.X, trained.y, say)
    describe.print_trees(model, None, say)
    describe.print_importances(model, say)
    print()
    if scores["test_rows"]:
        print(say("Scores on {n:,} held-out {n:row/rows}", n=scores["test_rows"]))
    else:
        print(say("Scores on the training rows, as none were held out. New rows will do worse."))
    decided = outcome.evaluation if model.target.cut_off else None
    if decided:
        print_table(decided._section("scores").cells(), "<>>>")
    else:
        print_table(score_table(scores, model, say), "<>>")
    if confusion := confusion_table(scores, model, say):
        print(
            "\n" + say("Confusion matrix: a row for each actual class, a column for each predicted")
        )
        print_table(confusion, "<" + ">" * (len(confusion[0]) - 1))
    print_teaching(outcome, say)
    if decided:
        print(f"\n{decided._section('decision')}")
    if decided and isinstance(model, TreeModel):
        _print_flagged_rules(model, say)


def _print_flagged_rules(model: TreeModel, say: Translator) -> None:
    assert model.target.cut_off is not None
    tops = flagged_rules(Wording(model, say), model.target.cut_off.positive)
    if tops:
        print("  " + say("It flags these rows, with their figures in training:"))
    for _, rule, figures in tops[:_MOST_FLAGGED_SHOWN]:
        print(f"    {rule}  [{figures}]")
    if (n_more := len(tops) - _MOST_FLAGGED_SHOWN) > 0:
        print("    " + say("and {n:,} more; `whytree evaluate` lists them", n=n_more))
