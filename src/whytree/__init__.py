"""Decision trees that you can check: ID3, C4.5 and CART on tables as people really have them."""

import importlib
import typing

if typing.TYPE_CHECKING:
    from whytree._decision.decide import decide
    from whytree._decision.intervals import with_intervals
    from whytree._description.nested_dict import export_dict
    from whytree._description.tree_text import export_text
    from whytree._editing.editor import Editor, edit
    from whytree._editing.prune import prune
    from whytree._estimators.binner import TreeBinner
    from whytree._estimators.boosting import BoostedTreesClassifier, BoostedTreesRegressor
    from whytree._estimators.cart import DecisionTreeClassifier, DecisionTreeRegressor
    from whytree._estimators.distilled import DistilledTreeClassifier, DistilledTreeRegressor
    from whytree._estimators.forest import RandomForestClassifier, RandomForestRegressor
    from whytree._estimators.from_sklearn import from_sklearn
    from whytree._estimators.labels import with_labels
    from whytree._estimators.lookahead import LookaheadTreeClassifier, LookaheadTreeRegressor
    from whytree._estimators.model_file import load, save
    from whytree._estimators.multiway import C45Classifier, ID3Classifier
    from whytree._estimators.rule_set import RuleSetClassifier
    from whytree._estimators.survival import RandomSurvivalForest, SurvivalTree
    from whytree._estimators.tested import (
        CHAIDClassifier,
        CHAIDRegressor,
        ConditionalTreeClassifier,
        ConditionalTreeRegressor,
    )
    from whytree._estimators.to_sklearn import to_sklearn
    from whytree._estimators.tuning import TunedTreeCV
    from whytree._evaluation.evaluate import Evaluation, evaluate
    from whytree._explanation.explain import explain
    from whytree._explanation.reason import Reason, Step
    from whytree._explanation.shap_values import ShapValues, shap_values
    from whytree._export.onnx import export_onnx
    from whytree._export.python import export_python
    from whytree._export.sql import export_sql
    from whytree._files.reading import read_table
    from whytree._fit.compare import compare
    from whytree._fit.fit import fit
    from whytree._fit.result import FitResult
    from whytree._monitoring.monitor import Monitoring, monitor
    from whytree._pictures.boundary import plot_boundary
    from whytree._pictures.charts import plot_importances, plot_tuning
    from whytree._pictures.comparison import plot_comparison
    from whytree._pictures.like_sklearn import export_graphviz, plot_tree
    from whytree._pictures.picture import Picture, draw
    from whytree._pictures.shap_chart import plot_shap
    from whytree._report.report import report
    from whytree._rules.rules import rules
    from whytree._split_scores.split_scores import split_scores
    from whytree._wording.findings import Finding, WhytreeError

__version__ = "0.5.0"

__all__ = [
    "BoostedTreesClassifier",
    "BoostedTreesRegressor",
    "C45Classifier",
    "CHAIDClassifier",
    "CHAIDRegressor",
    "ConditionalTreeClassifier",
    "ConditionalTreeRegressor",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "DistilledTreeClassifier",
    "DistilledTreeRegressor",
    "Editor",
    "Evaluation",
    "Finding",
    "FitResult",
    "ID3Classifier",
    "LookaheadTreeClassifier",
    "LookaheadTreeRegressor",
    "Monitoring",
    "Picture",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "RandomSurvivalForest",
    "Reason",
    "RuleSetClassifier",
    "ShapValues",
    "Step",
    "SurvivalTree",
    "TreeBinner",
    "TunedTreeCV",
    "WhytreeError",
    "compare",
    "decide",
    "draw",
    "edit",
    "evaluate",
    "explain",
    "export_dict",
    "export_graphviz",
    "export_onnx",
    "export_python",
    "export_sql",
    "export_text",
    "fit",
    "from_sklearn",
    "load",
    "monitor",
    "plot_boundary",
    "plot_comparison",
    "plot_importances",
    "plot_shap",
    "plot_tree",
    "plot_tuning",
    "prune",
    "read_table",
    "report",
    "rules",
    "save",
    "shap_values",
    "split_scores",
    "to_sklearn",
    "with_intervals",
    "with_labels",
]

# Each name is imported on first use, so that `whytree --help` does not wait for scikit-learn.
_HOMES = {
    "BoostedTreesClassifier": "_estimators.boosting",
    "BoostedTreesRegressor": "_estimators.boosting",
    "C45Classifier": "_estimators.multiway",
    "CHAIDClassifier": "_estimators.tested",
    "CHAIDRegressor": "_estimators.tested",
    "ConditionalTreeClassifier": "_estimators.tested",
    "ConditionalTreeRegressor": "_estimators.tested",
    "DecisionTreeClassifier": "_estimators.cart",
    "DecisionTreeRegressor": "_estimators.cart",
    "DistilledTreeClassifier": "_estimators.distilled",
    "DistilledTreeRegressor": "_estimators.distilled",
    "Editor": "_editing.editor",
    "Evaluation": "_evaluation.evaluate",
    "Finding": "_wording.findings",
    "FitResult": "_fit.result",
    "ID3Classifier": "_estimators.multiway",
    "LookaheadTreeClassifier": "_estimators.lookahead",
    "LookaheadTreeRegressor": "_estimators.lookahead",
    "Monitoring": "_monitoring.monitor",
    "Picture": "_pictures.picture",
    "RandomForestClassifier": "_estimators.forest",
    "RandomForestRegressor": "_estimators.forest",
    "RandomSurvivalForest": "_estimators.survival",
    "Reason": "_explanation.reason",
    "RuleSetClassifier": "_estimators.rule_set",
    "ShapValues": "_explanation.shap_values",
    "Step": "_explanation.reason",
    "SurvivalTree": "_estimators.survival",
    "TreeBinner": "_estimators.binner",
    "TunedTreeCV": "_estimators.tuning",
    "WhytreeError": "_wording.findings",
    "compare": "_fit.compare",
    "decide": "_decision.decide",
    "draw": "_pictures.picture",
    "edit": "_editing.editor",
    "evaluate": "_evaluation.evaluate",
    "explain": "_explanation.explain",
    "export_dict": "_description.nested_dict",
    "export_graphviz": "_pictures.like_sklearn",
    "export_onnx": "_export.onnx",
    "export_python": "_export.python",
    "export_sql": "_export.sql",
    "export_text": "_description.tree_text",
    "fit": "_fit.fit",
    "from_sklearn": "_estimators.from_sklearn",
    "load": "_estimators.model_file",
    "monitor": "_monitoring.monitor",
    "plot_boundary": "_pictures.boundary",
    "plot_comparison": "_pictures.comparison",
    "plot_importances": "_pictures.charts",
    "plot_shap": "_pictures.shap_chart",
    "plot_tree": "_pictures.like_sklearn",
    "plot_tuning": "_pictures.charts",
    "prune": "_editing.prune",
    "read_table": "_files.reading",
    "report": "_report.report",
    "rules": "_rules.rules",
    "save": "_estimators.model_file",
    "shap_values": "_explanation.shap_values",
    "split_scores": "_split_scores.split_scores",
    "to_sklearn": "_estimators.to_sklearn",
    "with_intervals": "_decision.intervals",
    "with_labels": "_estimators.labels",
}

if not typing.TYPE_CHECKING:  # hidden from type checkers, so that they catch a misspelt name

    def __getattr__(name: str) -> object:
        if name == "dask":
            return importlib.import_module("whytree.dask")
        if name not in _HOMES:
            raise AttributeError(f"module 'whytree' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"whytree.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
