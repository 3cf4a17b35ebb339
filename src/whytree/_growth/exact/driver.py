"""Laying out the work of one exact tree, and calling the kernel that does it."""

import math
from dataclasses import dataclass

import numpy as np

from whytree._growth.binary.draft import N_NODES, N_WAITING, Draft, new_draft, with_room
from whytree._growth.binary.medians import Medians, scratch_medians
from whytree._growth.binary.node_sums import truth_of
from whytree._growth.binary.options import GrowthOptions, Scaled
from whytree._growth.binary.records import new_rows
from whytree._growth.criteria import ABSOLUTE
from whytree._growth.exact.advance import advance
from whytree._growth.exact.columns import columns_for
from whytree._growth.exact.workspace import Scratch, Work, new_scratch
from whytree._model.sample import MAX_ROWS, Sample
from whytree._runtime.arrays import Array, read_only
from whytree._runtime.progress import report_progress

SUBTREES_PER_THREAD = 8
_SHARED_CELLS = 1 << 15  # below this, handing work to a thread costs more than it saves
_CELLS_PER_CALL = 1 << 24  # some hundredths of a second, for the sake of Ctrl-C
_FIRST_FIGURES = 1 << 15  # by node and class: what a draft has room for at first


@dataclass
class Job:
    """A draft, with the scratch space of the one thread that works on it."""

    draft: Draft
    scratch: Scratch
    medians: Medians | None

    @property
    def waiting(self) -> Array:
        """The nodes in the queue. The first is the next."""
        return self.draft.queue["node"][: self.draft.used[N_WAITING]]


class Driver:
    def __init__(self, sample: Sample, options: GrowthOptions, scaled: Scaled) -> None:
        self.sample, self.options = sample, options
        order, is_absolute = sample.weights.nonzero()[0], options.criterion == ABSOLUTE
        if is_absolute:
            order = order[np.argsort(sample.y[order], kind="stable")]
        n_rows, n_columns, limits = len(order), len(sample.schema), options.limits
        n_subtrees = SUBTREES_PER_THREAD * options.n_threads
        shared_rows = max(n_rows // n_subtrees, _SHARED_CELLS // n_columns, 2)
        self.work = Work(
            columns_for(sample, options, order),
            order.astype(np.uint32),
            np.empty(n_rows, np.uint32),
            new_rows(n_rows, sample.n_classes),
            truth_of(scaled, sample.n_classes),
            scaled.settings,
            options.n_drawn_columns or n_columns,
            float(limits.max_depth),
            float(limits.max_leaves - 1),
            shared_rows if options.n_threads > 1 else MAX_ROWS + 1,
        )
        self.distances = np.empty(n_rows) if is_absolute else None
        self.matrix = read_only(sample.matrix, "K") if options.draws_splits else None
        slowness = 16 if is_absolute else 1 + sample.n_classes // 8
        self.rows_per_call = 1 + _CELLS_PER_CALL // (n_columns * slowness)

    def new_job(self, roots: Array) -> Job:
        sample, sizes = self.sample, (roots["stop"] - roots["start"]).tolist()
        n_figures = _FIRST_FIGURES * sum(sizes) // len(self.work.order)
        n_nodes = len(roots) + n_figures // max(sample.n_classes, 2)
        most_nodes = len(roots) + 2 * int(self.options.limits.most_leaves(sum(sizes)))
        draft = new_draft(n_nodes, sample.n_classes, sample.schema.most_in_subsets, most_nodes)
        draft.nodes[: len(roots)], draft.used[N_NODES] = roots, len(roots)
        return Job(draft, *self.new_scratch(max(sizes)))

    def new_scratch(self, n_rows: int) -> tuple[Scratch, Medians | None]:
        columns, rows = self.work.columns, self.work.rows
        scratch = new_scratch(columns, n_rows, self.sample.n_classes, self.options.directions)
        if self.distances is None:
            return scratch, None
        return scratch, scratch_medians(self.distances, rows.weights, n_rows, len(scratch.sides))

    def sum_root(self, job: Job) -> None:
        advance(job.draft, self.work, job.scratch, job.medians, self.matrix, 0)

    def advance(self, job: Job) -> int:
        job.draft, quota = with_room(job.draft), self.rows_per_call
        return advance(job.draft, self.work, job.scratch, job.medians, self.matrix, quota)

    def report(self, jobs: list[Job]) -> None:
        if self.work.most_splits < math.inf:
            report_progress(min(jobs[0].draft.used[N_NODES] / 2 / self.work.most_splits, 1))
            return
        n_waiting = 0
        for job in jobs:
            nodes, waiting = job.draft.nodes, job.waiting
            n_waiting += int((nodes["stop"][waiting] - nodes["start"][waiting]).sum())
        report_progress(1 - n_waiting / len(self.work.order))
