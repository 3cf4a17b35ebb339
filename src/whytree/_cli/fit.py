"""`whytree fit`"""

from whytree._cli.flags import AsJson, Data
from whytree._fit.flags import first_given
from whytree._fit.settings import FitSettings
from whytree._wording.findings import WhytreeError


def fit(data: Data, *, as_json: AsJson = False, settings: FitSettings) -> None:
    """Grow a tree from a table, print it, and score it on held-out rows."""
    from whytree._cli.terminal import Terminal, command_line, print_json
    from whytree._fit.fit import fit_with

    if settings.picture is None and (flag := first_given(vars(settings.printing))):
        raise WhytreeError("flag_needs_another", "{flag} goes with --picture FILE.", flag=flag)
    with Terminal(settings.lang):
        result = fit_with(data, settings, command_line())
        if as_json:
            print_json(result.to_dict())
        else:
            print(result._text())
