resource "iceberg_file_registration" "lake" {
  path_pattern = "s3://lake/export/{table}/**"
  table        = "default.{table}"
  as_of        = plantimestamp()

  lifecycle {
    postcondition {
      # Without terraform.applying a plan could fail too, before the good tables have committed.
      condition     = !terraform.applying || length(self.out_of_sync_tables) == 0
      error_message = join("\n", [for name, why in self.out_of_sync_tables : "${name} is out of sync: ${why}"])
    }

    # Leave this one out if anything else writes to the tables.
    postcondition {
      condition = !terraform.applying || alltrue([for t in self.tables : t.rows == t.table_rows])
      error_message = join("\n", [
        for name, t in self.tables : "${name} holds ${t.table_rows} rows, and its files have ${t.rows}." if t.rows != t.table_rows
      ])
    }
  }
}
