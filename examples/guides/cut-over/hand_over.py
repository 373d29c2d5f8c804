from datetime import UTC, datetime

from pyiceberg.catalog import load_catalog

table = load_catalog("default", uri="sqlite:///iceberg-catalog/catalog.db").load_table("default.orders")
if any(key.startswith("addfiles.") for key in table.current_snapshot().summary.additional_properties):
    raise SystemExit("Wait for a commit of the new writers.")
table.manage_snapshots().remove_tag("cut-over").commit()
table.maintenance.expire_snapshots().older_than(datetime.now(UTC)).commit()
if len(table.snapshots()) > 1:
    raise SystemExit("A tag or a branch keeps an older snapshot.")
table.transaction().set_properties({"gc.enabled": "true"}).commit_transaction()
