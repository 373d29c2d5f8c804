variable "audit" {
  type    = bool
  default = false
}

data "iceberg_registration_audit" "lake" {
  count = var.audit ? 1 : 0

  path_pattern    = iceberg_file_registration.lake.path_pattern
  table           = iceberg_file_registration.lake.table
  exclude         = iceberg_file_registration.lake.exclude
  remove_files    = iceberg_file_registration.lake.remove_files
  expected_tables = keys(iceberg_file_registration.lake.tables)
  read_data       = "always"

  lifecycle {
    postcondition {
      condition     = self.passed
      error_message = join("\n", [for f in self.findings : "${f.table} ${f.file}: ${f.error}"])
    }
  }
}

output "audit" {
  value = one(data.iceberg_registration_audit.lake[*].tables)
}
