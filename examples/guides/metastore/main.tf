terraform {
  required_providers {
    iceberg = { source = "terraform.local/addfiles/iceberg" }
  }
}

variable "metastore_uri" {
  description = "Such as thrift://metastore:9083"
  type        = string
}

resource "iceberg_file_registration" "lake" {
  metastore = {
    type          = "hive"
    uri           = var.metastore_uri
    table_pattern = "sales.{table}"
  }
  table = "sales.{table}"
  mode  = "mirror"
  as_of = plantimestamp()
}
