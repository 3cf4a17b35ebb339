"""Growing an exact CART tree, below the prefix that may be given."""

import numpy as np

from whytree._growth.binary.assembly import assemble
from whytree._growth.binary.draft import N_WAITING, contents, with_room
from whytree._growth.binary.options import GrowthOptions, scale
from whytree._growth.binary.records import Grown, root_node
from whytree._growth.exact.driver import Driver, Job
from whytree._growth.exact.sharing import grow_on_threads
from whytree._growth.exact.splitting import divide, enqueue, partition
from whytree._model.prefix import OPEN, Prefix
from whytree._model.sample import Sample
from whytree._model.split import Split
from whytree._model.tree import Tree
from whytree._runtime.arrays import Array
from whytree._runtime.progress import report_progress
from whytree._runtime.threads import thread_map


def grow_exact(sample: Sample, options: GrowthOptions, prefix: Prefix = OPEN) -> Tree:
    scaled, matrix = scale(sample, options), sample.matrix
    given: dict[int, Split] = {}

    def grow() -> Grown:  # whose cells are freed before the tree is put together
        driver = Driver(sample, options, scaled)
        n_rows = len(driver.work.order)
        job = driver.new_job(root_node(n_rows, options.seed))
        is_shared = n_rows >= driver.work.shared_rows
        if prefix is not OPEN or is_shared:
            driver.sum_root(job)
            given.update(_follow(prefix, driver, job))
        if is_shared:
            with thread_map(options.n_threads) as each:
                grow_on_threads(driver, job, each)
        driver.advance(job)
        while job.draft.used[N_WAITING]:
            driver.report([job])
            driver.advance(job)
        report_progress(1.0)
        return contents(job.draft)

    def values_around(columns: Array, low: Array, high: Array) -> tuple[Array, Array]:
        return matrix[low, columns], matrix[high, columns]

    return assemble(sample.schema, grow(), values_around, options, scaled.units, given)


def _follow(prefix: Prefix, driver: Driver, job: Job) -> dict[int, Split]:
    """Make the prefix's splits, which are returned by node, and queue only its open ends."""
    work, given, pending = driver.work, {}, [(0, prefix)]
    job.draft.used[N_WAITING] = 0
    while pending:
        index, prefix = pending.pop()
        if (split := prefix.split) is None:
            if prefix.has_open_end:
                enqueue(job.draft, index, work.shared_rows)
            continue
        job.draft = with_room(job.draft)
        node = job.draft.nodes[index]
        places = slice(node["start"], node["stop"])
        sides = split.route(driver.sample.matrix[work.order[places], split.column])
        if sides.min() == sides.max():
            pending.append((index, prefix.children[sides[0]]))
            continue
        given[index], work.moves[places] = split, sides
        node["feature"], node["leader"] = split.column, np.inf
        left = divide(job.draft, index, work, job.scratch, job.medians)
        if prefix.has_open_end:  # else its cells are not needed again
            partition(work.columns.cells, job.draft.nodes[left:], work.moves, job.scratch.spare)
        pending += enumerate(prefix.children, left)
    return given
