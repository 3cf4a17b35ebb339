"""The workbench's edits as a command and as a script, each of which writes a new file."""

from pathlib import Path
from typing import Any

from whytree._editing.replaying import as_flags, as_python
from whytree._wording.findings import WhytreeError
from whytree._wording.shell import shell_line
from whytree._workbench.workbench import Stage, Workbench


def command_for(workbench: Workbench, stage: Stage, edits: list[Any]) -> str:
    schema, origin = stage.editor._model.schema, workbench.origin
    flags = [word for edit in edits for word in as_flags(edit, schema)]
    return shell_line(*origin.command, *flags, "--save", str(origin.new_path()))


def edits_to_replay(workbench: Workbench, stage: Stage) -> list[Any]:
    """Those that the model's file does not hold yet."""
    held, wanted = workbench.in_model_file.editor.history, stage.editor.history
    if wanted[: len(held)] != held:
        raise WhytreeError(
            "model_file_replaced",
            "{path} was saved over with edits that this tree lacks, so no replay can start from "
            "it. Press Save to keep this tree.",
            path=workbench.origin.model_file,
        )
    return wanted[len(held) :]


def replay_command(workbench: Workbench, stage: Stage) -> str:
    if not (edits := edits_to_replay(workbench, stage)):
        raise WhytreeError(
            "nothing_to_replay",
            "{path} already holds this tree, so the command has no edit to make.",
            path=workbench.origin.model_file,
        )
    return command_for(workbench, stage, edits)


def replay_script(workbench: Workbench, stage: Stage) -> str:
    """Users' text enters it only through `repr`."""
    origin, session, tree = workbench.origin, workbench.session, stage.editor._model.tree
    X, y, design = session.train
    roles, schema = design.columns, session.original.schema
    features = [origin.matched[name] for name in schema.names]
    others = [name for name in roles.names.values() if name not in X.columns]
    targets = [origin.matched.get(name, name) for name in (y.columns if y.ndim == 2 else [y.name])]
    sampling = {
        "sample_weight": roles.weight
        or roles.count
        or (1 if session.original.is_weighted else None),
        "frequency": bool(roles.count),
        "groups": roles.group,
        "exposure": roles.exposure,
    }
    codes = [name for name, column in zip(features, schema, strict=True) if column.is_categorical]
    reading = {**origin.reading, "categorical": codes}
    data = origin.data if origin.data == "-" else str(Path(origin.data).absolute())
    options = "".join(f", {name}={value!r}" for name, value in reading.items() if value != [])

    lines = [
        f"table = whytree.read_table({data!r}{options})",
        f"held_out = {session.unused!r}",
        f"table = table.drop(index=held_out).dropna(subset={targets!r})",
    ]
    if roles.count:  # of which a part was held out
        lines.append(f"counts = {y.index.value_counts(sort=False).to_dict()!r}")
        lines.append(f"table[{roles.count!r}] = [counts.get(line, 0) for line in table.index]")
    lines.append(f"X = table[{features + others!r}]")
    if features != list(X.columns):
        lines.append(f"X.columns = {[*X.columns, *others]!r}")
    lines.append(f"model = whytree.load({str(origin.model_file.absolute())!r})")
    if origin.labels:
        lines.append(f"model = whytree.with_labels(model, {origin.labels!r})")
    lines += [
        f"model = edited(model, X, table[{targets if y.ndim == 2 else targets[0]!r}])",
        f'if whytree.rules(model)["rows"].tolist() != {tree.rows[tree.is_leaf].tolist()!r}:',
        '    sys.exit("The table or the model has changed, so the edits give another tree.")',
        f"path = Path({str(origin.new_path().absolute())!r})",
        "if path.exists():",
        '    sys.exit(f"{path} exists already. Move it, or change the name in this script.")',
        "whytree.save(model, path)",
    ]
    edits = edits_to_replay(workbench, stage)
    return (
        "import sys\nfrom pathlib import Path\n\nimport whytree\n\n\n"
        + as_python(edits, {name: value for name, value in sampling.items() if value})
        + '\n\nif __name__ == "__main__":\n'
        + "".join(f"    {line}\n" for line in lines)
    )
