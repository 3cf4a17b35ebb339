"""The value labels of Stata, SPSS and SAS.

How a code is read depends only on what the file declares, and never on the codes that its rows
hold. So a code reads the same in every file that has the same labels.
"""

import re
from collections import Counter
from typing import Any

import pandas as pd

from whytree._files.cell_values import text_of
from whytree._wording.findings import notify

_NON_RESPONSE = re.compile(r"-\d+|9*[7-9]|9+\d|77+|88+")  # surveys' codes for "refused" and such


def labelled(
    codes: pd.Series, labels: dict[Any, str], measure: str | None, missing: list[dict[str, Any]]
) -> pd.Series:
    """`measure` is SPSS's, or "text" for codes that are. `missing` has the declared ranges."""
    is_text = measure == "text"
    labels = {
        code: label.strip()
        for code, label in labels.items()
        if label.strip()
        and isinstance(code, str) == is_text  # a letter among numbers is a missing value, as .a
        and not any(span["lo"] <= code <= span["hi"] for span in missing)
    }
    codes = codes.where(codes != "")
    present = sorted(codes.dropna().unique().tolist())
    if not is_text and not _name_categories(labels, measure == "nominal"):
        if named := [f"{text_of(code)} = {labels[code]}" for code in present if code in labels]:
            notify(
                "partly_labelled",
                "Column {column!r} is read as numbers, since only some have labels: "
                "{labels:some}. If one means a missing value, pass --missing with its number.",
                column=codes.name,
                labels=named,
            )
        return codes
    counts = Counter(labels.values())

    def text_for(code: Any) -> str:
        text = labels.get(code, text_of(code))
        is_taken = counts[text] > (1 if code in labels else 0)
        return f"{text} ({text_of(code)})" if is_taken else text

    positions, texts = pd.Index(present).get_indexer(codes), list(map(text_for, present))
    return pd.Series(pd.Categorical.from_codes(positions, texts, ordered=measure == "ordinal"))


def _name_categories(labels: dict[Any, str], is_nominal: bool) -> bool:
    """Or else they mark some points of a quantity, which loses nothing by staying numbers."""
    answers = {code for code in labels if not _NON_RESPONSE.fullmatch(text_of(code))}
    if any(is_nominal or code + 1 in answers for code in answers):
        return True
    answers = {code for code in answers if text_of(code) not in labels[code]}  # not "89 or older"
    # A scale from 0 or 1 often has labels at its ends and its middle.
    return len(answers) > (3 if min(answers, default=0) <= 1 else 1)
