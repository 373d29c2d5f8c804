resource "iceberg_file_registration" "lake" {
  path_pattern = "s3://lake/export/{table}/**"
  table        = "default.{table}"
  as_of        = plantimestamp()
}

check "tables_equal_the_lake" {
  data "iceberg_registration_audit" "lake" {
    path_pattern    = iceberg_file_registration.lake.path_pattern
    table           = iceberg_file_registration.lake.table
    as_of           = plantimestamp()
    expected_tables = keys(iceberg_file_registration.lake.tables)
  }

  assert {
    condition     = data.iceberg_registration_audit.lake.passed
    error_message = join("\n", [for f in data.iceberg_registration_audit.lake.findings : "${f.table} ${f.file} ${f.code}: ${f.error}"])
  }
}
