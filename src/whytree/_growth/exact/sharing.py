"""One exact tree on threads: they share the columns of large nodes, and then take subtrees."""

import math

import numpy as np

from whytree._growth.binary.draft import graft
from whytree._growth.binary.medians import Medians
from whytree._growth.exact.driver import SUBTREES_PER_THREAD, Driver, Job
from whytree._growth.exact.search import search_columns
from whytree._growth.exact.splitting import enqueue, partition
from whytree._growth.exact.workspace import Scratch
from whytree._runtime.threads import Map

_Share = tuple[Scratch, Medians | None]


def grow_on_threads(driver: Driver, job: Job, each: Map) -> None:
    shares, work = _new_shares(driver, job), driver.work
    while len(job.waiting):
        node = job.draft.nodes[job.waiting[0]]
        if node["stop"] - node["start"] >= work.shared_rows:
            _share_node(driver, job, shares, each)
        elif work.most_splits < math.inf:  # which node is next depends on all others
            driver.advance(job)
        else:
            shares.clear()
            _share_subtrees(driver, job, each)
        driver.report([job])


def _new_shares(driver: Driver, job: Job) -> list[_Share]:
    """Scratch space for each thread. All write what they find into the job's scan."""
    shares = [(job.scratch, job.medians)]
    found = {name: getattr(job.scratch.scan, name) for name in ("choices", "filled", "sides")}
    while len(shares) < min(driver.options.n_threads, len(driver.sample.schema)):
        scratch, medians = driver.new_scratch(len(driver.work.order))
        shares.append((scratch._replace(scan=scratch.scan._replace(**found)), medians))
    return shares


def _share_node(driver: Driver, job: Job, shares: list[_Share], each: Map) -> None:
    work, index, n_shares = driver.work, job.waiting[0], len(shares)
    node, values = job.draft.nodes[index], job.draft.values[index]
    if node["feature"] < 0 and not driver.options.is_random:
        alike = np.argsort(work.columns.forms["form"], kind="stable")  # so the shares are even

        def search(share: int) -> None:
            columns = alike[share::n_shares].copy()
            search_columns(node, values, columns, False, work, *shares[share], None)

        list(each(search, range(n_shares)))
        # The threads raced to raise the leader, and may have overwritten a higher one.
        node["leader"], node["is_prepared"] = job.scratch.scan.choices["gain"].max(), True
    if (left := driver.advance(job)) and len(work.columns.cells):
        children, parts = job.draft.nodes[left:], np.array_split(work.columns.cells, n_shares)

        def move(share: int) -> None:
            partition(parts[share], children, work.moves, shares[share][0].spare)

        list(each(move, range(n_shares)))


def _share_subtrees(driver: Driver, whole: Job, each: Map) -> None:
    nodes, roots = whole.draft.nodes, whole.waiting
    roots = roots[np.argsort(nodes["start"][roots] - nodes["stop"][roots])]  # largest first
    n_jobs = min(len(roots), 2 * SUBTREES_PER_THREAD * driver.options.n_threads)
    groups = [roots[first::n_jobs] for first in range(n_jobs)]
    jobs = [driver.new_job(nodes[group]) for group in groups]
    for job, group in zip(jobs, groups, strict=True):
        job.draft.values[: len(group)] = whole.draft.values[group]
        for index in range(len(group)):
            enqueue(job.draft, index, driver.work.shared_rows)
    while busy := [job for job in jobs if len(job.waiting)]:
        list(each(driver.advance, busy))
        driver.report(jobs)
    whole.draft = graft(whole.draft, groups, [job.draft for job in jobs])
