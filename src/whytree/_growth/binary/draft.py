"""A tree while it grows node by node, and the queue of the nodes that wait."""

from typing import NamedTuple

import numpy as np

from whytree._growth.binary.draws import child_seed
from whytree._growth.binary.monotonic import bound_children
from whytree._growth.binary.records import MOST_IDLE, NODE, Grown, Level, new_level
from whytree._growth.thresholds import rounded
from whytree._runtime.arrays import Array, Record
from whytree._runtime.jit import helper, inlined

N_NODES, N_LISTED, N_WAITING = range(3)
UNSEARCHED = 1e300  # a priority above every gain

# The highest priority goes first, and of equal ones the lowest turn.
_WAITING = np.dtype([("priority", "f8"), ("turn", "i8"), ("node", "i8")])


class Draft(NamedTuple):
    """Kernels cannot allocate, so one that runs out of room returns, and is given `with_room`."""

    nodes: Array  # parents come before their children, and siblings are adjacent
    values: Array
    tallies: Array
    listed: Array  # (node, code, side) for each category of a split
    queue: Array  # a binary heap
    used: Array  # how many nodes, listed categories and waiting nodes there are
    most_listed: int  # by one split
    most_nodes: int


def new_draft(n_nodes: int, n_classes: int, most_listed: int, most_nodes: int = 2**31) -> Draft:
    level = new_level(np.zeros(min(n_nodes, most_nodes) + 2, NODE), n_classes)
    listed = np.empty((most_listed and most_listed + len(level.nodes), 3), np.int64)
    queue = np.empty(len(level.nodes), _WAITING)
    return Draft(*level, listed, queue, np.zeros(3, np.int64), most_listed, most_nodes + 2)


@inlined
def has_room(draft: Draft) -> bool:
    """For one more split."""
    can_list = draft.used[N_LISTED] + draft.most_listed <= len(draft.listed)
    return can_list and draft.used[N_NODES] + 2 <= len(draft.nodes)


def with_room(draft: Draft, n_nodes: int = 2, n_listed: int = 0) -> Draft:
    """The draft with room for so many more, and then for a split."""
    n_nodes += int(draft.used[N_NODES])
    n_listed += int(draft.used[N_LISTED]) + draft.most_listed
    if n_listed > len(draft.listed):
        draft = draft._replace(listed=_enlarged(draft.listed, 2 * n_listed))
    if n_nodes <= len(draft.nodes):
        return draft
    # The last step is a long one, so that the old and the new arrays are never both large.
    length = max(
        n_nodes, draft.most_nodes if 4 * n_nodes > draft.most_nodes else 2 * len(draft.nodes)
    )
    nodes, values, tallies, queue = (_enlarged(part, length) for part in (*draft[:3], draft.queue))
    return draft._replace(nodes=nodes, values=values, tallies=tallies, queue=queue)


def _enlarged(array: Array, length: int) -> Array:
    larger = np.zeros((length, *array.shape[1:]), array.dtype)
    larger[: len(array)].view(np.uint8)[:] = array.view(np.uint8)  # NumPy is slow to copy records
    return larger


def contents(draft: Draft) -> Grown:
    n_nodes, n_listed, _ = draft.used.tolist()
    return Grown(Level(*(part[:n_nodes] for part in draft[:3])), draft.listed[:n_listed])


def graft(draft: Draft, groups: list[Array], parts: list[Draft]) -> Draft:
    """Take back the waiting nodes. Each group of them was grown as the first nodes of its part."""
    n_nodes, n_listed, _ = np.sum([part.used for part in parts], axis=0).tolist()
    draft, used = with_room(draft._replace(most_nodes=0), n_nodes, n_listed), draft.used
    for roots, part in zip(groups, parts, strict=True):
        (nodes, *figures), listed = contents(part)
        new = slice(used[N_NODES], used[N_NODES] + len(nodes) - len(roots))
        indices = np.append(roots, np.arange(new.start, new.stop))
        nodes["parent"][len(roots) :] = indices[nodes["parent"][len(roots) :]]
        draft.nodes[roots] = nodes[: len(roots)]
        for whole, own in zip(draft[:3], (nodes, *figures), strict=True):
            whole[new].view(np.uint8)[:] = own[len(roots) :].view(np.uint8)
        listed[:, 0] = indices[listed[:, 0]]
        draft.listed[used[N_LISTED] :][: len(listed)] = listed
        used[:] = new.stop, used[N_LISTED] + len(listed), 0
    return draft


@inlined
def add_children(draft: Draft, index: int, middle: int) -> int:
    """Add the two nodes that part a node's places at `middle`. Returns the left one."""
    first = draft.used[N_NODES]
    draft.used[N_NODES] += 2
    node, left, right = draft.nodes[index], draft.nodes[first], draft.nodes[first + 1]
    left["start"], right["stop"] = node["start"], node["stop"]
    left["stop"] = right["start"] = middle
    left["parent"] = right["parent"] = index
    left["depth"] = right["depth"] = node["depth"] + 1
    return first


@helper
def hand_down(parent: Record, left: Record, right: Record, direction: int) -> None:
    """Give children that are summed up all else that follows from their parent."""
    left["seed"], right["seed"] = child_seed(parent["seed"], 0), child_seed(parent["seed"], 1)
    is_idle = parent["leader"] <= parent["noise"]
    left["idle"] = right["idle"] = min(parent["idle"] + is_idle, MOST_IDLE)
    bound_children(parent, left, right, direction)


@helper
def priority_of(node: Record) -> float:
    """Its gain, so rounded that gains which are equal up to rounding tie."""
    gain = node["leader"]
    return rounded(gain, gain, 9) if gain > max(node["noise"], 1e-290) else 0.0


@inlined
def _goes_before(priority: float, turn: int, other: Record) -> bool:
    return priority > other["priority"] or (priority == other["priority"] and turn < other["turn"])


@inlined
def _write(entry: Record, priority: float, turn: int, node: int) -> None:
    entry["priority"], entry["turn"], entry["node"] = priority, turn, node


@helper
def push(queue: Array, used: Array, priority: float, turn: int, node: int) -> None:
    at = used[N_WAITING]
    used[N_WAITING] += 1
    while at and _goes_before(priority, turn, queue[(at - 1) >> 1]):
        queue[at] = queue[(at - 1) >> 1]
        at = (at - 1) >> 1
    _write(queue[at], priority, turn, node)


@helper
def pop(queue: Array, used: Array) -> None:
    """Drop the first node, which is `queue[0]`."""
    used[N_WAITING] -= 1
    size, at = used[N_WAITING], 0
    priority, turn, node = queue[size]["priority"], queue[size]["turn"], queue[size]["node"]
    while 2 * at + 1 < size:
        below = 2 * at + 1
        if below + 1 < size:
            second = queue[below + 1]
            below += _goes_before(second["priority"], second["turn"], queue[below])
        if _goes_before(priority, turn, queue[below]):
            break
        queue[at] = queue[below]
        at = below
    _write(queue[at], priority, turn, node)


@helper
def leave_unsplit(draft: Draft) -> None:
    """Make a leaf of each node that still waits, once the leaves are used up."""
    for at in range(draft.used[N_WAITING]):
        draft.nodes[draft.queue[at]["node"]]["feature"] = -1
    draft.used[N_WAITING] = 0
