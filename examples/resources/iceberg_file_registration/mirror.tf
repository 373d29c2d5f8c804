resource "iceberg_file_registration" "live" {
  path_pattern = "s3://lake/export/{table}/**"
  table        = "live.{table}"
  as_of        = plantimestamp()

  # Files that the lake loses leave their tables, and rewritten ones are replaced.
  mode                   = "mirror"
  max_shrink_percent     = 20
  expire_snapshots_after = "168h"

  # This takes a file out in any mode, and keeps it out.
  remove_files = ["payments/part-2.parquet"]

  overrides = {
    # Nobody else may write to this table: their rows would go.
    "live.customers" = { mode = "overwrite" }
  }
}
