from pyiceberg.catalog import load_catalog

table = load_catalog("default", uri="sqlite:///iceberg-catalog/catalog.db").load_table("default.orders")
table.manage_snapshots().set_current_snapshot(ref_name="cut-over").commit()
