terraform {
  required_providers {
    iceberg = { source = "terraform.local/addfiles/iceberg" }
  }
}

# The catalog comes from the job's ICEBERG_CATALOG_URI, ICEBERG_WAREHOUSE and ICEBERG_CREDENTIAL.

locals {
  path_pattern = "lake/{table}/**"
  table        = "default.{table}"
  as_of        = plantimestamp()
}

resource "iceberg_file_registration" "lake" {
  path_pattern = local.path_pattern
  table        = local.table
  as_of        = local.as_of
  errors_file  = "errors.jsonl"
  report_file  = "plan.md"

  lifecycle {
    postcondition {
      condition     = !terraform.applying || length(self.out_of_sync_tables) == 0
      error_message = join("\n", [for name, why in self.out_of_sync_tables : "${name} is out of sync: ${why}"])
    }

    # Only this job writes to the tables.
    postcondition {
      condition = !terraform.applying || alltrue([for t in self.tables : t.rows == t.table_rows])
      error_message = join("\n", [
        for name, t in self.tables : "${name} holds ${t.table_rows} rows, and its files have ${t.rows}." if t.rows != t.table_rows
      ])
    }
  }
}

# The same dry run as typed values, for the policy.
data "iceberg_registration_report" "lake" {
  path_pattern = local.path_pattern
  table        = local.table
  as_of        = local.as_of
}

output "report" {
  value = {
    blocked_tables = data.iceberg_registration_report.lake.blocked_tables
    errors_by_code = data.iceberg_registration_report.lake.errors_by_code
    removals       = data.iceberg_registration_report.lake.removals
    schema_changes = data.iceberg_registration_report.lake.schema_changes
    warnings       = data.iceberg_registration_report.lake.warnings
  }
}
