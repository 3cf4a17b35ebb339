"""`explain`: why each row got its prediction."""

import heapq
from dataclasses import replace
from functools import cache
from math import isnan
from typing import Any, cast

from whytree._decision.sentences import cut_off_sentence
from whytree._description.tree_wording import TreeWording
from whytree._estimators.pipelines import through_pipelines
from whytree._estimators.unwrap import model_of
from whytree._explanation.contributions import contributions
from whytree._explanation.fired_rules import rule_reasons
from whytree._explanation.leading_facts import LeadingFacts
from whytree._explanation.reason import Reason, Step
from whytree._explanation.row_routes import Passage, RowRoutes
from whytree._model.conditions import Condition, Interval, leaf_rules
from whytree._model.model import is_rule_set
from whytree._model.tree_model import TreeModel
from whytree._table.frames import Table, columns_of
from whytree._table.identity import UNSEEN, plain
from whytree._wording.docstrings import documented
from whytree._wording.formats import percent, printable, shown
from whytree._wording.phrases import Language, Translator

_MOST_LEAVES_NAMED = 5


@documented
@through_pipelines
def explain(model: Any, X: Any, *, lang: Language = "en", shap: bool = False) -> list[Reason]:
    """Give the reason for each row's prediction.

    A tree's reason is the row's route. With a cut-off, the conditions that favoured the answer come
    first, and the others after "although". An ensemble's reason is its columns' Shapley values, and
    a rule set's is the rules that cover the row.

    Parameters
    ----------
    shap : bool
        Whether to add the Shapley values for a single tree too.

    Returns
    -------
    list of Reason
        One for each row.

    Examples
    --------
    >>> import whytree
    >>> tree = whytree.DecisionTreeClassifier().fit({"x": [1, 9]}, ["ok", "ill"])
    >>> print(whytree.explain(tree, {"x": 7})[0])
    Predicted ill because x > 5 (it is 7). In training: 1 row, 100% ill.
    """
    fitted = model_of(model)
    table, say = fitted.table(X), Translator(lang)
    if is_rule_set(fitted):
        return rule_reasons(fitted, fitted.encode(table), say)
    if not isinstance(fitted, TreeModel):
        from whytree._explanation.ensemble_reasons import (
            ensemble_reasons,  # which one tree never loads
        )

        return ensemble_reasons(cast(Any, fitted), table, say)
    reasons = _Explainer(fitted, table, say).reasons()
    if not shap:
        return reasons
    _, _, baselines, added = contributions(fitted, fitted.encode(table))
    return [
        replace(
            reason, baseline=start, contributions=dict(zip(fitted.schema.names, own, strict=True))
        )
        for reason, start, own in zip(reasons, baselines.tolist(), added.tolist(), strict=True)
    ]


class _Explainer:
    def __init__(self, model: TreeModel, table: Table, say: Translator) -> None:
        self.model, self.say, self.wording = model, say, TreeWording(model, say)
        self.routes = RowRoutes(model, model.encode(table))
        self.rules = dict(leaf_rules(model.tree))
        columns = list(columns_of(table))
        self.cells = cache(lambda index: columns[index].tolist())
        # Rows share leaves, and leaves share conditions, so each is put into words once.
        self.evidence = cache(self.wording.evidence)
        self.known = cache(lambda c: self.wording.condition(replace(c, blank=0.0)))
        self.leaf_summary = cache(self._leaf_summary)
        facts = LeadingFacts(model)
        self.leading = cache(lambda leaf: facts.at(leaf, int(model.node_answers[leaf])))
        self.by_cut_off = cache(self.wording.by_cut_off)
        self.cut_off = cut_off_sentence(model.target, say) if model.target.cut_off else ""

    def reasons(self) -> list[Reason]:
        say, spread = self.say, self.routes.spread_rows()
        reasons = []
        for row, leaf in enumerate(self.routes.arrival.leaves.tolist()):
            values = self.routes.matrix[row].tolist()
            steps = [self._step(row, c, values[c.column]) for c in self.rules[leaf]]
            if row in spread:
                shares, blended = spread[row]
                prediction = self.model.target.answer(blended)
                evidence = self._blend(shares, blended[self.model.target.choose(blended)])
            else:
                shares, prediction = {leaf: 1.0}, self.model.node_prediction(leaf)
                evidence = say("In training: {evidence}.", evidence=self.evidence(leaf))
            said = self.wording.prediction(prediction)
            if (
                self.model.target.cut_off
                and steps
                and row not in spread
                and leaf not in self.model.tree.decided
            ):
                sentence = self._for_and_against(said, steps, leaf)
            else:
                why = say("; ").join([step.text for step in steps]) or say("the tree has no splits")
                sentence = say("Predicted {prediction} because {why}.", prediction=said, why=why)
            sentence += say(" ") + evidence
            is_settled = self.by_cut_off(leaf) or leaf in self.model.tree.decided
            if self.model.target.cut_off and (row in spread or not is_settled):
                sentence += say(" ") + self.cut_off
            reasons.append(Reason(prediction, steps, leaf, shares, sentence))
        return reasons

    def _for_and_against(self, prediction: str, steps: list[Step], leaf: int) -> str:
        """A decision must not be explained by a fact that spoke against it."""
        say = self.say
        texts = {c.column: step.text for c, step in zip(self.rules[leaf], steps, strict=True)}
        why = say("; ").join([texts.pop(fact.column) for fact in self.leading(leaf)])
        fields = {"prediction": prediction, "why": why, "others": say("; ").join(texts.values())}
        if not texts:
            return say("Predicted {prediction} because {why}.", **fields)
        if not why:
            return say("Predicted {prediction} although {others}.", **fields)
        return say("Predicted {prediction} because {why}, although {others}.", **fields)

    def _step(self, row: int, condition: Condition, number: float) -> Step:
        say, index = self.say, condition.column
        column, passage = self.model.schema[index], self.routes.passage(row, index)
        name, known = printable(column.name), self.known(condition)
        if isnan(number):
            if condition.admits_none or self.wording.is_blanks_only(condition):
                known = text = say("{name} is missing", name=name)
            elif passage is Passage.BLANK_SPREAD:
                text = say("{name} is missing, so the row was spread over its branches", name=name)
            elif passage is Passage.BLANK_LEARNT:
                text = say(
                    "{name} is missing, and missing values go with {known}", name=name, known=known
                )
            else:
                text = say(
                    "{name} is missing; training had no missing values here, so it follows the "
                    "larger branch, {condition}",
                    name=name,
                    condition=known,
                )
            return Step(column.name, None, known, text)

        is_new = column.is_categorical and number == UNSEEN
        value = plain(self.cells(index)[row]) if is_new else column.decode(number)
        words = shown(column, value)
        if passage is Passage.UNSEEN and self.model.learner.is_multiway:
            text = say("{name} = {value} was not seen here in training", name=name, value=words)
        elif passage is Passage.UNSEEN:
            text = say(
                "{name} = {value} was not seen here in training, so it follows the larger branch",
                name=name,
                value=words,
            )
        elif isinstance(condition, Interval) or self.wording.count_reaching(condition) > 1:
            text = say("{condition} (it is {value})", condition=known, value=words)
        else:
            text = known
        return Step(column.name, value, known, text)

    def _blend(self, shares: dict[int, float], probability: float) -> str:
        say = self.say
        named = heapq.nlargest(_MOST_LEAVES_NAMED, shares, key=shares.__getitem__)
        parts = [
            say("{share} to {leaf}", share=percent(shares[leaf]), leaf=self.leaf_summary(leaf))
            for leaf in named
        ]
        if n_more := len(shares) - len(named):
            rest = percent(1 - sum(shares[leaf] for leaf in named))
            parts.append(say("{share} to {n:,} more {n:leaf/leaves}", share=rest, n=n_more))
        return say(
            "Shares of the row: {parts}. Together they give it a probability of {probability}.",
            parts=say("; ").join(parts),
            probability=percent(probability),
        )

    def _leaf_summary(self, leaf: int) -> str:
        return self.say(
            "{prediction} where {rule} ({evidence})",
            prediction=self.wording.prediction(self.model.node_prediction(leaf)),
            rule=self.say(" and ").join(self.known(condition) for condition in self.rules[leaf]),
            evidence=self.evidence(leaf),
        )
