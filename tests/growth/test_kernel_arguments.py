"""A kernel refuses arrays that would take it out of bounds."""

import numpy as np
import pytest

from whytree import _engine as engine
from whytree._growth.binary.histograms import bin_layout
from whytree._growth.binary.records import new_level, root_node

LAYOUT = bin_layout(np.array([3, 3]), np.zeros(2, bool))
CODES, PAIRS, NO_LISTING = np.zeros((5, 2), np.uint8), np.ones((5, 2)), np.empty((0, 3), np.int32)


def adder(codes=CODES, layout=LAYOUT, pairs=PAIRS, rows=range(5)):
    return engine.Adder(codes, layout, pairs, np.array(rows, np.uint32), 1, engine.Team(), 0)


def mover():
    return engine.Mover(CODES, LAYOUT, np.arange(5, dtype=np.uint32), engine.Team(), 0)


CALLS = {
    "floats for cells": lambda: engine.rank_columns(np.zeros((2, 5))),
    "strided cells": lambda: engine.rank_columns(np.zeros((5, 2), np.int64).T),
    "too few places": lambda: engine.select_rows(np.zeros((2, 5), np.int64), np.zeros(4)),
    "too few values above": lambda: engine.midpoints(np.ones(3), np.ones(2), np.ones(3, bool)),
    "too many codes": lambda: engine.code_columns(np.ones((1, 5)), np.zeros(1, np.int64), 256),
    "signed codes": lambda: adder(codes=CODES.astype(np.int8)),
    "codes by column": lambda: adder(codes=np.asfortranarray(CODES)),
    "too few pairs": lambda: adder(pairs=PAIRS[:4]),
    "a column without lines": lambda: adder(layout=LAYOUT._replace(starts=np.array([0, 4, 4]))),
    "a row beyond the table": lambda: adder(rows=[5]),
    "places beyond the rows": lambda: adder().add_up(0, 6, 0.0, np.zeros((8, 4))),
    "a short histogram": lambda: adder().add_up(0, 5, 0.0, np.zeros((7, 4))),
    "a node beyond the rows": lambda: mover().move_level(root_node(6), NO_LISTING),
    "floats for nodes": lambda: mover().move_level(np.zeros(1), NO_LISTING),
    "other classes": lambda: engine.Grown(3).add_level(new_level(root_node(5), 4), NO_LISTING),
    "no team": lambda: engine.Mover(CODES, LAYOUT, np.zeros(5, np.uint32), None, 0),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_wrong_array_is_refused(name):
    with pytest.raises((TypeError, ValueError)):
        CALLS[name]()


def test_a_failed_allocation_is_a_memory_error():
    vast = LAYOUT._replace(starts=np.array([0, 4, 2**55]))
    with pytest.raises(MemoryError):
        engine.Mover(CODES, vast, np.zeros(5, np.uint32), engine.Team(), 0)
