"""The loop that grows an exact tree, or a part of one, without coming back to Python."""

import math

from whytree._growth.binary.draft import (
    N_LISTED,
    N_NODES,
    N_WAITING,
    Draft,
    has_room,
    leave_unsplit,
    pop,
    priority_of,
    push,
)
from whytree._growth.binary.histogram_scan import adopt_split
from whytree._growth.binary.medians import Medians
from whytree._growth.exact.search import choose_column
from whytree._growth.exact.splitting import divide, enqueue, give_sides, open_node, partition
from whytree._growth.exact.workspace import Scratch, Work
from whytree._runtime.arrays import Array
from whytree._runtime.jit import kernel

NOTHING_LEFT_OVER = 0


@kernel
def advance(
    draft: Draft,
    work: Work,
    scratch: Scratch,
    medians: Medians | None,
    matrix: Array | None,
    quota: int,
) -> int:
    """Search and divide waiting nodes, until about `quota` rows are done or room has run out.

    A node that threads share is a call of its own. Its cells are left for them to partition, for
    which its left child is returned.
    """
    nodes, queue, used, n_done = draft.nodes, draft.queue, draft.used, 0
    if not nodes[0]["weight"]:  # a root that is not summed up yet
        open_node(draft, 0, work, scratch.slots, medians)
        enqueue(draft, 0, work.shared_rows)
    while used[N_WAITING] and n_done < quota and has_room(draft):
        if used[N_NODES] > 2 * work.most_splits:
            leave_unsplit(draft)
            break
        index = queue[0]["node"]
        node = nodes[index]
        n_rows = node["stop"] - node["start"]
        is_shared = n_rows >= work.shared_rows
        if is_shared and n_done:
            break
        pop(queue, used)
        n_done += quota if is_shared else n_rows
        if node["feature"] < 0:
            column = choose_column(node, draft.values[index], work, scratch, medians, matrix)
            used[N_LISTED] = adopt_split(
                node, index, column, scratch.scan, draft.listed, used[N_LISTED]
            )
            if column < 0:
                continue
            if work.most_splits < math.inf:  # of equal gains, the shallower and then the leftmost
                turn = int(node["depth"]) << 32 | int(node["start"])
                push(queue, used, priority_of(node), turn, index)
                continue
        give_sides(node, draft.listed, work, scratch)
        left = divide(draft, index, work, scratch, medians)
        for child in range(left, left + 2):
            enqueue(draft, child, work.shared_rows)
        if nodes[left]["open"] or nodes[left + 1]["open"]:
            if is_shared:
                return left
            partition(work.columns.cells, nodes[left:], work.moves, scratch.spare)
    return NOTHING_LEFT_OVER
