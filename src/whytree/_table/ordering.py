"""The order that people mean by grades, ranges and words such as low and high."""

import re
from collections.abc import Sequence
from typing import Any

from whytree._table.identity import Plain

_SCALES = [
    scale.split(",")
    for scale in (
        "none,very low,low,medium,med,mid,moderate,high,very high",
        "none,mild,moderate,severe,very severe,critical",
        "very bad,very poor,bad,poor,fair,average,good,very good,excellent",
        "never,rarely,sometimes,often,usually,always",
        "strongly disagree,disagree,neutral,agree,strongly agree",
        "xxs,xs,s,small,m,medium,l,large,xl,xxl",
        "aaa,aa+,aa,aa-,a+,a,a-,bbb+,bbb,bbb-,bb+,bb,bb-,b+,b,b-,ccc+,ccc,ccc-,cc,c+,c,c-,d+,d,d-,e,f",
        "i,ia,ib,ii,iia,iib,iii,iiia,iiib,iiic,iv,v,vi",
        "无,很低,低,较低,中,较高,高,很高",
        "很差,差,较差,一般,中,良,良好,好,优,优秀,非常好",
        "无,轻,轻度,中,中度,重,重度",
    )
]
_NUMBER = re.compile(r"((?:(?<![\w.%)])-)?\d+(?:,\d{3})*(?:\.\d+)?)(k\b|万)?")
_UNITS = {None: 1, "k": 1e3, "万": 1e4}
_BELOW = re.compile(r"^(<|≤|under|below|less than|up to)|以下$")
_LEAD = re.compile(r"^(?:[\s<>=≤≥$€£¥(\[]|under|below|less than|up to|over|above|more than)+")
_GRADE = re.compile(r"[A-G][1-9]?")
_FEWEST_GRADES = 5  # three or four letters are as likely to be names


def in_natural_order(values: Sequence[Plain]) -> list[Plain]:
    """By a known scale, or else alphabetically, with numbers by their size: A2 before A10."""
    if scale := _scale_of(values):
        return sorted(values, key=lambda value: scale.index(_folded(value)))
    return sorted(values, key=_natural_key)


def looks_ordered(values: Sequence[Plain]) -> bool:
    """Whether they are on a known scale, are grades such as A1 to G5, or are ranges of numbers."""
    if not all(isinstance(value, str) for value in values):
        return False
    texts = list(map(_folded, values))
    if all(_GRADE.fullmatch(str(value)) for value in values):
        return len(values) >= _FEWEST_GRADES
    are_numbered = all(_NUMBER.match(_LEAD.sub("", text)) for text in texts)
    has_range = any(
        re.search(r"[<>≤≥+~–]|^[^-]+-[^-]+$| to |以[上下]|^\d\. ", text) for text in texts
    )
    return bool(_scale_of(values)) or (are_numbered and has_range)


def _folded(value: Plain) -> str:
    return str(value).strip().casefold().replace("_", " ")


def _scale_of(values: Sequence[Plain]) -> list[str] | None:
    texts = set(map(_folded, values))
    return next((scale for scale in _SCALES if texts <= set(scale)), None)


def _natural_key(value: Plain) -> tuple[Any, ...]:
    text = _folded(value)
    first, *rest = _NUMBER.split(_LEAD.sub("", text))  # then a number, its unit and text, in turn
    numbers = [
        float(n.replace(",", "")) * _UNITS[u] for n, u in zip(rest[::3], rest[1::3], strict=True)
    ]
    side = -1 if _BELOW.search(text) else int(text.startswith((">", "over", "above", "more")))
    return first, numbers[:1], side, numbers[1:], text
