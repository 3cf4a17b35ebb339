"""`fit` and `predict` for a folder of Parquet files, on a Dask cluster."""
