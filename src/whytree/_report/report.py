"""`report`: one offline HTML file that a reviewer can read or print unaided."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

import whytree
from whytree._analysis import screening
from whytree._analysis.robustness import N_RESAMPLES, permutation_importances, top_split_stability
from whytree._analysis.searched_node import SearchedNode
from whytree._analysis.summary import summary_of
from whytree._estimators.tuning import TunedTreeCV
from whytree._estimators.unwrap import estimator_of, tree_model_of
from whytree._export.sql import export_sql
from whytree._files.atomic import check_writable, replacing
from whytree._model.conditions import rule_of
from whytree._model.folds import make_folds
from whytree._model.target_encoding import as_target
from whytree._pages.templates import render_page, working_as_data
from whytree._pictures.cards import legend, make_cards
from whytree._report import charts
from whytree._report.distributions import distribution
from whytree._runtime.progress import progress_to, report_progress
from whytree._text.evaluate import Evaluation, evaluate_sample
from whytree._text.formats import figure, percent, printable, rounded
from whytree._text.rules import rules
from whytree._text.rules_table import rules_as_text, rules_summary
from whytree._text.scores import confusion_table, score_table
from whytree._text.wording import Wording
from whytree._words import Language, Notice, Translator

# These keep the file small, and quick to make, however large the tree is.
_MOST_LEAVES, _OPEN_LEAVES, _MOST_WORKINGS = 300, 10, 120
_MOST_RULES, _MOST_SQL, _MOST_COLUMNS = 500, 300_000, 30
_FEWEST_TO_TUNE = 30


def report(
    model: Any,
    X: Any,
    y: Any,
    path: str | os.PathLike[str],
    X_test: Any = None,
    y_test: Any = None,
    *,
    positive: Any = None,
    lang: Language = "en",
) -> None:
    """Write a review of the model, given its training rows and, ideally, held-out ones.

    The file holds counts and figures, but no rows. `positive` is as in `rules`.
    """
    check_writable(Path(path))
    Review(model, X, y, X_test, y_test, Translator(lang)).write(path, positive)


class Review:
    def __init__(
        self, model: Any, X: Any, y: Any, X_test: Any, y_test: Any, say: Translator
    ) -> None:
        if (X_test is None) != (y_test is None):
            raise ValueError("Pass both X_test and y_test, or neither.")
        self.estimator, self.say = estimator_of(model), say
        self.search = model if isinstance(model, TunedTreeCV) else None
        self.model = tree_model_of(model)
        self.wording = Wording(self.model, say, mean_digits=4)
        self.table = self.model.table(X)
        self.y, self.held_out = as_target(y, len(self.table)), (X_test, y_test)
        self.train = self.model.training_sample(self.table, self.y).for_many_fits()
        self.is_held_out = X_test is not None
        self.scored = self.model.sample(X_test, y_test) if self.is_held_out else self.train

    def write(
        self,
        path: str | os.PathLike[str],
        positive: Any,
        notes: Sequence[str] = (),
        command: str = "",
    ) -> None:
        model, say = self.model, self.say
        outcomes, evaluation = evaluate_sample(model, self.scored, say, positive)
        results = summary_of(outcomes)
        is_classes = model.target.is_classes
        chart = charts.roc_chart if is_classes else charts.residual_chart
        page = render_page(
            "report.html",
            say,
            target=printable(model.target.name),
            summary=self._summary(results, evaluation),
            evidence=[each for each in evaluation._sections if not each.table.empty],
            is_held_out=self.is_held_out,
            is_classes=is_classes,
            scores=score_table(results, self.model, say),
            confusion=confusion_table(results, model, say),
            score_chart=chart(model, self.scored, say),
            legend=legend(self.wording),
            tree=self._tree(),
            rules=self._rules(positive),
            importances=self._importances(),
            tuning_chart=self._tuning_chart(),
            stability=self._stability(),
            n_resamples=N_RESAMPLES,
            warnings=list(dict.fromkeys([*notes, *self._warnings()])),
            sql=self._sql(),
            settings=self._settings(),
            command=command,
        )
        with replacing(path) as stream:
            stream.write(page.encode())

    def _summary(self, results: dict[str, Any], evaluation: Evaluation) -> list[str]:
        model, say, tree = self.model, self.say, self.model.tree
        lines = [
            say(
                "This tree predicts {target} with {n:,} {n:rule/rules}, learnt from {rows:,} rows.",
                target=printable(model.target.name),
                n=tree.n_leaves,
                rows=tree.rows[0],
            )
        ]
        importances = model.importances()
        if top := [at for at in np.argsort(-importances)[:3].tolist() if importances[at]]:
            names = say(", ").join(printable(model.schema[at].name) for at in top)
            lines.append(say("It relies most on: {names}.", names=names))
        if model.target.cut_off:  # which trades accuracy away on purpose
            return [*lines, *evaluation._section("decision").notes]
        rows = say("the training rows")
        if self.is_held_out:
            rows = say("{n:,} held-out rows", n=len(self.scored.y))
        scores, baseline = results["scores"], results["baseline"]
        if not model.target.is_classes:
            verdict = say(
                "On {rows} its error (RMSE) is {score}, against {baseline} for always predicting "
                "the mean.",
                rows=rows,
                score=rounded(scores["rmse"], 4),
                baseline=rounded(baseline["rmse"], 4),
            )
        else:
            verdict = say(
                "On {rows} it is right {score} of the time, against {baseline} for always "
                "predicting the commonest class.",
                rows=rows,
                score=percent(scores["accuracy"]),
                baseline=percent(baseline["accuracy"]),
            )
        return [*lines, verdict]

    def _tree(self) -> dict[str, Any]:
        tree = self.model.tree
        cards = make_cards(self.wording, 0, min(tree.readable_depth(_MOST_LEAVES), 40), 6)
        nodes = sorted(
            (card.node for card in cards), key=lambda n: (tree.is_leaf[n], tree.layout.depth[n])
        )
        details = {}
        for done, node in enumerate(nodes[:_MOST_WORKINGS]):
            with progress_to(None):
                searched = SearchedNode(self.model, self.train, node)
            details[node] = working_as_data(searched, self.say)
            details[node]["table"] = _strongest(details[node]["table"])
            details[node]["distribution"] = (
                distribution(searched, self.say) if searched.chosen >= 0 else None
            )
            report_progress(done / min(len(nodes), _MOST_WORKINGS))
        return {
            "cards": [asdict(card) for card in cards],
            "details": details,
            "openDepth": min(tree.readable_depth(_OPEN_LEAVES), 6),
        }

    def _rules(self, positive: Any) -> dict[str, Any]:
        table = rules(self.model, *self.held_out, positive, lang=self.say.lang)
        largest = table.nlargest(_MOST_RULES, "rows").sort_index()
        return {
            "rows": rules_as_text(largest, self.model, positive, self.say),
            "summary": rules_summary(table, self.say),
            "n_left_out": len(table) - len(largest),
        }

    def _importances(self) -> list[dict[str, Any]]:
        by_impurity = self.model.importances()
        by_shuffling = permutation_importances(self.model, self.scored)
        return [
            {
                "name": printable(self.model.schema[at].name),
                "figures": [
                    (figure(each[at]), max(each[at], 0) / max(each.max(), 1e-12))
                    for each in (by_impurity, by_shuffling)
                ],
            }
            for at in np.argsort(-by_impurity, kind="stable")[:_MOST_COLUMNS].tolist()
            if by_impurity[at]
        ]

    def _tuning_chart(self) -> Any:
        search = self.search
        if search is None and len(self.y) >= _FEWEST_TO_TUNE:  # to show where this tree stands
            limits = "max_depth", "min_samples_leaf", "min_samples_split", "ccp_alpha"
            defaults = type(self.estimator)().get_params()
            unlimited = clone(self.estimator).set_params(
                **{key: defaults[key] for key in limits if key in defaults}
            )
            folds = make_folds(5, self.table, self.train.y, self.train.n_classes > 0, seed=0)
            with warnings.catch_warnings(action="ignore"):
                search = TunedTreeCV(unlimited, folds).fit(self.table, self.y)
        return search and charts.tuning_chart(search, self.model.tree.n_leaves, self.say)

    def _stability(self) -> list[list[str]]:
        say, schema, tree = self.say, self.model.schema, self.model.tree
        rows = [
            [
                say("node"),
                say("split on"),
                say("chosen again"),
                say("cuts found"),
                say("otherwise"),
                say("rule"),
            ]
        ]
        with progress_to(None):
            found = top_split_stability(self.model, self.train)
        names = dict(enumerate(map(printable, schema.names)))
        for each in found:
            own = int(tree.feature[each.node])
            cuts = []
            if each.thresholds:
                ends = np.quantile(each.thresholds, [0.05, 0.95], method="nearest")
                cuts = list(dict.fromkeys(self.wording.threshold(schema[own], end) for end in ends))
            rivals = [
                f"{names.get(at, say('no split'))} {percent(n / N_RESAMPLES)}"
                for at, n in each.winners.most_common(4)
                if at != own
            ]
            again, rule = (
                percent(each.winners[own] / N_RESAMPLES),
                self.wording.rule(rule_of(tree, each.node)),
            )
            rows.append(
                [
                    str(each.node),
                    names[own],
                    again,
                    " … ".join(cuts),
                    say(", ").join(rivals),
                    rule,
                ]
            )
        return rows

    def _warnings(self) -> list[str]:
        schema = self.model.schema
        X = pd.DataFrame(self.table).set_axis(schema.names, axis=1)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            screening.warn_of_identifiers(X)
            screening.warn_of_blanks(X.isna().mean())
            codes = [column.name for column in schema if column.is_categorical]
            screening.warn_of_giveaways(X, self.y, self.model.target.is_classes, codes)
            if self.is_held_out:
                screening.warn_of_repeats(self.train, self.scored)
        return [w.message.in_words(self.say) for w in caught if isinstance(w.message, Notice)]

    def _sql(self) -> str:
        try:
            sql = export_sql(self.model) if self.model.tree.n_leaves <= 4 * _MOST_RULES else ""
        except ValueError as refusal:
            return f"-- {refusal}"
        return sql if len(sql) <= _MOST_SQL else ""

    def _settings(self) -> list[tuple[str, str]]:
        settings = {"whytree": whytree.__version__, "estimator": type(self.estimator).__name__}
        settings |= {name: repr(value) for name, value in self.estimator.get_params().items()}
        if self.search is not None:
            search = self.search
            settings["TunedTreeCV"] = (
                f"cv={search.n_splits_}, scoring={search.scoring!r}, rule={search.rule!r}"
            )
        settings[self.say("columns")] = ", ".join(f"{c.name} ({c.kind})" for c in self.model.schema)
        return list(settings.items())


def _strongest(table: list[list[str]]) -> list[list[str]]:
    """The chosen column, then the best of the others by the learner's own figure."""

    def merit(row: list[str]) -> tuple[bool, float]:
        return bool(row[0]), -np.inf if row[-2] == "-" else float(row[-2].replace(",", ""))

    return table[:1] + sorted(table[1:], key=merit, reverse=True)[:12]
