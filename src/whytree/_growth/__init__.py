"""From encoded rows to trees. Each kernel lives beside the Python that drives it.

The words of the kernels:

rank     A value's number among those of its column, in their order. Blanks rank last.
cell     One int64 per table cell, `rank << 32 | row`. Scans read a node's cells in sorted order.
run      Adjacent cells of equal rank: the rows of one value or category.
place    CART numbers a node's rows afresh when it is split, so that every node's are `start:stop`,
         and its cells hold these places. What a scan looks up is then close together, and cached.
level    The nodes of one depth.
draft    A tree's nodes while it grows, with the queue of those that wait.
slot     A row adds its *amount* to one slot of a node's sums. For three or more classes, the slot
         is the class and the amount is the weight. Otherwise there is one slot, and the amount
         is weight x (target - node mean).
excess   The sum of that one slot over the left side of a split. The right side's is its negative.
gain     The fall in weight x impurity that a split brings.
bar      The gain that a candidate must pass to become the best so far.
ceiling  A cheap upper bound on a gain. A candidate whose ceiling is under the bar is not scored.
bin      A range of a column's values, or one category. A column's last bin holds its blanks.
line     A bin's sums: its rows, its weight and its slots. A *histogram* has one for every bin.
centre   What the amounts of a histogram are measured from. It need not be the node's mean.
item     A (row, weight) pair. ID3 and C4.5 sort items, since a blank enters every branch.
"""
