"""The state of the page's controls, which is also its address."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

MAX_DEPTH, MOST_ADDED = 12, 1000

Share = Annotated[float, Meta(ge=0, le=1)]
Index = Annotated[int, Meta(ge=0, le=1_000_000)]
Value = Annotated[float, Meta(ge=-1e100, le=1e100)]


class Added(NamedTuple):
    """A point, in encoded values. It keeps its two columns when others are plotted."""

    across: Index
    x: Value
    up: Index | None
    y: Value
    target: Value


class Question(Struct, forbid_unknown_fields=True):
    scene: str
    across: Index | None = None
    up: Index | None = None
    only_plotted: bool = False
    noise: Share = 0.3
    algorithm: Literal["cart", "id3", "c45"] = "cart"
    criterion: Literal["gini", "entropy"] | None = None  # by default, the algorithm's own
    max_depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH)] = 3
    min_samples_leaf: Annotated[int, Meta(ge=1, le=50)] = 1
    pruning: Share = 0.0
    pruned: bool = True  # by C4.5's own method
    added: Annotated[list[Added], Meta(max_length=MOST_ADDED)] = []
    step: Index | None = None  # how many splits are shown, if not all
    node: Index | None = None  # the one that was picked
