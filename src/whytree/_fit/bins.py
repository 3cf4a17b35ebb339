"""Binning the columns of a file."""

from dataclasses import replace

from whytree._description.bins import Bins, bins_result
from whytree._estimators.binner import TreeBinner
from whytree._fit.dataset import Dataset
from whytree._fit.decision import positive_in
from whytree._model.labels import labelled_column
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Translator


def binned(data: Dataset, binner: TreeBinner, say: Translator) -> Bins:
    """It fits the binner, and gives its columns their labels and spellings."""
    if data.design.amounts is not None:
        raise WhytreeError(
            "flag_does_not_apply", "{flag} does not apply to {what}.", flag="--amount", what="bins"
        )
    positive = positive_in(data, binner.positive)
    binner.set_params(positive=positive, categorical_features=data.categorical or "from_dtype")
    binning = binner.fit(*data.rows)._fitted()
    columns = (replace(each, spelling=data.spellings[each.name]) for each in binning.schema)
    named = tuple(
        replace(each, labels=labelled_column(each, data.labels.get(each.name, {})).labels)
        if each.categories
        else each
        for each in columns
    )
    binner._adopt(binning := replace(binning, schema=replace(binning.schema, columns=named)))

    label = data.labels.get(data.target_name, {}).get(str(positive), "")
    return bins_result(binning, data.target_name, say, label, data.design.times is not None)
