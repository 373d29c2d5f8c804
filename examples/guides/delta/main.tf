terraform {
  required_providers {
    iceberg = { source = "terraform.local/addfiles/iceberg" }
  }
}

resource "iceberg_file_registration" "lake" {
  path_pattern = "lake/{table}/**"
  table        = "default.{table}"
  table_logs   = ["delta", "spark_streaming"]
  mode         = "mirror"
  as_of        = plantimestamp()

  # Only tables with deletion vectors need it.
  format_version = 3
}
