"""Growing on the stored cells of a sparse table. A column's zeros are the node less those."""
