# What `make demo` applies. With no provider block, tables go to the embedded catalog in ./iceberg-catalog.
terraform {
  required_providers {
    iceberg = { source = "terraform.local/addfiles/iceberg" }
  }
}

resource "iceberg_file_registration" "lake" {
  path_pattern = "lake/{table}/**"
  table        = "default.{table}"
  table_logs   = ["delta"]
  as_of        = plantimestamp()
  errors_file  = "errors.jsonl"
  report_file  = "plan.html"
}
