"""Telling a column that names whom a row is about from a place, a product or a quantity."""

import re

import pandas as pd

from whytree._table.values import kind_of

_PERSON = (
    "customer|cust|client|cliente|patient|pat|pt|person|subject|subj|participant|respondent|"
    "individual|member|user|borrower|applicant|debtor|obligor|policyholder|holder|insured|employee|"
    "student|pupil|child|mother|donor|subscriber|guest|visitor|player|household|hh|family|account|"
    "acct|kunden?"
)
_KEY = "id|ident|identifier|no|nr|num|number|nbr|code|key|ref|uid|uuid|guid|hash|name|#"
_NEEDS_A_KEY = "pat|pt|hh|child|family"
_NAME = re.compile(
    rf"(?:\w+ )*(?:{_PERSON}) ?(?:{_KEY})|id ?(?:{_PERSON})|(?!(?:{_NEEDS_A_KEY})$)(?:{_PERSON})"
    r"|id|nr|[pu]id|id ?(?:no|nr|num|number|code)|u?subjid|mrn|ssn|cif|e ?mail(?: address)?"
    r"|(?:客户|顾客|用户|患者|病人|受试者|受访者|会员|借款人|申请人|员工|学生|[账帐]户|身份证|病案)"
    r" ?(?:id|编号|编码|代码|号码?|姓名|名称)?|学号|工号|姓名"
)
_FEWEST_PEOPLE, _FEWEST_IF_UNSURE = 10, 20


def is_named_for_a_person(name: str) -> bool:
    return bool(_NAME.fullmatch(_words(name)))


def holds_repeated_people(column: pd.Series) -> bool:
    """For a column that is named so. One called just "customer" may hold a few kinds of them."""
    kind, known = kind_of(column), column.dropna()
    if kind not in ("category", "number") or (kind == "number" and (known % 1 != 0).any()):
        return False
    is_bare = re.fullmatch(_PERSON, _words(str(column.name)))
    return (_FEWEST_IF_UNSURE if is_bare else _FEWEST_PEOPLE) <= known.nunique() < len(known)


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))
