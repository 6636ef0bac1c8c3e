"""VectorByte's VecDyn database: search words or ids in, cached Parquet files and their credits out."""
