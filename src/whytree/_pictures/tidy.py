"""A tidy layout: each parent centred over its children, and subtrees as close as they can be.

Graphviz's `dot` is made for any graph, and leaves a tree lopsided, with crooked edges. So
Graphviz measures the nodes and draws them, and their places are worked out here (Reingold and
Tilford 1981). "Across" is the direction in which siblings lie, and "along" that of depth.
"""

from itertools import pairwise, zip_longest
from typing import Any

import pygraphviz

_SIBLING_GAP, _CURVE, _STUB = 14.0, 38.0, 7.0  # in points


def place(graph: pygraphviz.AGraph) -> None:
    """Give every node, edge and edge label of a tree its position. Nodes must be in preorder."""
    is_sideways = graph.graph_attr["rankdir"] == "LR"
    nodes = sorted(graph.nodes(), key=int)
    edges = {edge[1]: edge for edge in graph.edges()}
    children: dict[Any, list[Any]] = {node: [] for node in nodes}
    depth = {nodes[0]: 0}
    for node in nodes[1:]:
        children[edges[node][0]].append(node)
        depth[node] = depth[edges[node][0]] + 1
    box, label = _measure(graph, edges, is_sideways)

    across = _across(nodes, children, {node: max(box[node][0], label[node][0]) for node in nodes})
    longest = [[0.0, 0.0] for _ in range(max(depth.values()) + 1)]  # label and box, by depth
    for node in nodes:
        sizes = zip(longest[depth[node]], (label[node][1], box[node][1]), strict=True)
        longest[depth[node]] = [max(pair) for pair in sizes]
    tops, curve_ends = [0.0], [0.0]
    for (_, above), (label_room, _) in pairwise(longest):
        curve_ends.append(tops[-1] + above + _CURVE)
        tops.append(curve_ends[-1] + label_room + _STUB)

    def point(sideways: float, along: float) -> str:
        return f"{along:.1f},{-sideways:.1f}" if is_sideways else f"{sideways:.1f},{-along:.1f}"

    for node in nodes:
        here, top, bend = across[node], tops[depth[node]], curve_ends[depth[node]]
        node.attr["pos"] = point(here, top + box[node][1] / 2)
        if node in edges:
            parent = edges[node][0]
            start, source = tops[depth[parent]] + box[parent][1] - 2, across[parent]
            middle = (start + bend) / 2
            curve = [(source, start), (source, middle), (here, middle), (here, bend)]
            curve += [(here, bend), (here, top + 2), (here, top + 2)]
            edges[node].attr["pos"] = " ".join(point(*each) for each in curve)
            edges[node].attr["lp"] = point(here, (bend + top - _STUB) / 2)


def _across(
    nodes: list[Any], children: dict[Any, list[Any]], width: dict[Any, float]
) -> dict[Any, float]:
    outlines: dict[Any, list[tuple[float, float]]] = {}  # a subtree's two edges at each depth
    offset = dict.fromkeys(nodes, 0.0)  # from the parent
    for node in reversed(nodes):
        merged: list[tuple[float, float]] = []
        for child in children[node]:
            outline = outlines.pop(child)
            overlaps = [old[1] - new[0] for old, new in zip(merged, outline, strict=False)]
            shift = offset[child] = max(overlaps, default=-_SIBLING_GAP) + _SIBLING_GAP
            moved = [(low + shift, high + shift) for low, high in outline]
            merged = [((a or b)[0], (b or a)[1]) for a, b in zip_longest(merged, moved)]
        centre = offset[children[node][-1]] / 2 if merged else 0.0
        for child in children[node]:
            offset[child] -= centre
        below = [(low - centre, high - centre) for low, high in merged]
        outlines[node] = [(-width[node] / 2, width[node] / 2), *below]
    for node in nodes:
        for child in children[node]:
            offset[child] += offset[node]
    return offset


def _measure(
    graph: pygraphviz.AGraph, edges: dict[Any, Any], is_sideways: bool
) -> tuple[dict[Any, tuple[float, float]], dict[Any, tuple[float, float]]]:
    """The size, across and along, of each node and of the label on the edge that leads to it."""
    scales = pygraphviz.AGraph()
    scales.node_attr.update(graph.node_attr, pos="0,0")
    for node in graph.nodes():
        scales.add_node(f"box{node}", label=f"<{node.attr['label']}>")
    for node, edge in edges.items():
        scales.add_node(f"label{node}", label=f"<{edge.attr['label']}>", shape="plain")
    scales.layout("nop2")

    def size(name: str) -> tuple[float, float]:
        width, height = (72 * float(scales.get_node(name).attr[key]) for key in ("width", "height"))
        return (height, width) if is_sideways else (width, height)

    return (
        {node: size(f"box{node}") for node in graph.nodes()},
        {node: size(f"label{node}") if node in edges else (0.0, 0.0) for node in graph.nodes()},
    )
