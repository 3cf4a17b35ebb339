"""From encoded rows to trees. Each kernel lives beside the Python that drives it.

The words of the kernels:

cell     One int64 per table cell, `rank << 32 | row`. A column's cells are sorted once, and
         every later step keeps them sorted within each node. Blanks rank last.
run      Adjacent cells of equal rank: the rows of one value or category.
level    The nodes of one depth. Each owns positions `start:stop` of every column's cells.
place    CART numbers the rows afresh at each level, so that a node's are `start:stop` too, and
         its cells hold these places. What a scan looks up is then close together, and cached.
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
