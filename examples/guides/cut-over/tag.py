from pyiceberg.catalog import load_catalog

table = load_catalog("default", uri="sqlite:///iceberg-catalog/catalog.db").load_table("default.orders")
table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "cut-over").commit()
