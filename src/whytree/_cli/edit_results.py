"""What `whytree edit` reports, for people and as JSON."""

from pathlib import Path

from whytree._cli.terminal import Terminal, print_json, print_table
from whytree._description import overview
from whytree._description.tree_text import export_text
from whytree._editing.editor import Editor
from whytree._editing.history import words_of
from whytree._evaluation.score_tables import score_names
from whytree._fit.edit_session import EditSession
from whytree._wording.findings import findings_as_data
from whytree._wording.formats import printable, score


def give(
    session: EditSession, editor: Editor, save: Path | None, as_json: bool, terminal: Terminal
) -> None:
    say, model = terminal.say, editor._model
    before, after = (session.scores(e, model.positive_class()) for e in (session.original, model))
    if as_json:
        tree = {**overview.size_of(model), "tree": export_text(model, lang=say.lang)}
        scores = {"before": before, "after": after}
        print_json(
            {
                "edits": session.edits_of(editor),
                **tree,
                **scores,
                **findings_as_data(terminal.findings, say.lang),
            }
        )
        return
    for number, entry in enumerate(session.edits_of(editor), 1):
        print(f"{number}. {printable(words_of(entry, say))}")
    print()
    print(overview.trees_text(model, None, say, shows_nodes=True))
    names = score_names(say)
    for rows, sample in session.samples.items():
        if rows == "training":
            print("\n" + say("Scores on the {n:,} training {n:row/rows}", n=len(sample.y)))
        else:
            print("\n" + say("Scores on {n:,} held-out {n:row/rows}", n=len(sample.y)))
        table = [["", say("before"), say("after"), say("change")]]
        for name, new in after[rows].items():
            old = before[rows].get(name, float("nan"))
            table.append(
                [names[name], score(name, old), score(name, new), score(name, new - old, True)]
            )
        print_table(table, "<>>>")
    if session.held_out:
        print(say("Once held-out rows have guided the edits, they are no longer a clean test."))
    if save is None:
        print("\n" + say("Nothing was saved. To keep the edits, add --save MODEL."))
    else:
        print("\n" + say("Saved the edited model to {path}", path=save))
