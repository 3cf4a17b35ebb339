"""What a learner predicts for its training rows when it has not seen them."""

import numpy as np

from whytree._growth.fitting import fit_model
from whytree._model.folds import folds
from whytree._model.learner import Learner
from whytree._model.sample import Sample
from whytree._runtime.arrays import Array
from whytree._runtime.progress import progress_within

_N_FOLDS = 5


def out_of_fold(learner: Learner, sample: Sample) -> tuple[Array, Array]:
    """Some rows, and their outputs from models that were grown on others. Only folds that look
    forward in time leave rows out."""
    sample, outputs = sample.for_many_fits(), []
    found = folds(sample.y, _N_FOLDS, learner.kind, 0, sample.design)
    for done, (train, test) in enumerate(found):
        with progress_within(done / len(found), (done + 1) / len(found)):
            outputs.append(fit_model(learner, sample.only(train)).outputs(sample.matrix[test]))
    return np.concatenate([test for _, test in found]), np.concatenate(outputs)
