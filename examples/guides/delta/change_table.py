"""Creates the Delta table lake/orders. A second run deletes one of its orders."""

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

if DeltaTable.is_deltatable("lake/orders"):
    DeltaTable("lake/orders").delete("id = 1")
else:
    orders = pa.table({"id": [1, 2, 3], "region": ["eu", "eu", "us"]})
    write_deltalake("lake/orders", orders, partition_by=["region"])
