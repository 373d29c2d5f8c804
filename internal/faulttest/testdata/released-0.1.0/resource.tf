variable "named" {
  default = ["a", "b"]
}

locals {
  export  = "s3://lake/released-0.1.0/export"
  pattern = "${local.export}/{table}/**"
  table   = "released.{table}"
  overrides = {
    "released.v1"       = { format_version = 1 }
    "released.v3"       = { format_version = 3 }
    "released.misspelt" = { format_version = 1 }
    "released.events" = {
      schema_evolution         = ["add_columns"]
      required_columns         = ["id", "kind"]
      on_incompatible_schema   = "skip_files"
      on_unchecked_file        = "accept"
      on_possibly_retired_file = "accept"
      hive_partitioning        = true
      partition_column_types   = { day = "date", shard = "int" }
      partition_fields         = ["day", "shard"]
      sort_fields              = ["kind desc nulls first"]
      table_properties         = { owner = "web" }
      format_version           = 2
    }
  }
}

resource "iceberg_file_registration" "lake" {
  path_pattern             = local.pattern
  table                    = local.table
  as_of                    = plantimestamp()
  exclude                  = ["*.tmp"]
  create_namespaces        = true
  errors_file              = "errors.jsonl"
  schema_evolution         = ["add_columns", "relax_columns", "promote_types"]
  required_columns         = ["id"]
  on_incompatible_schema   = "refuse_table"
  on_unchecked_file        = "reject"
  on_possibly_retired_file = "reject"
  hive_partitioning        = false
  partition_column_types   = { shard = "long" }
  partition_fields         = ["truncate(id, 1000)"]
  sort_fields              = ["id"]
  table_properties         = { owner = "ingest" }
  format_version           = 2
  overrides                = local.overrides

  timeouts {
    create = "1h"
    read   = "30m"
    update = "1h"
  }
}

resource "iceberg_file_registration" "named" {
  files = formatlist("s3://lake/released-0.1.0/loose/%s", var.named)
  table = "released.named"
}

data "iceberg_registration_report" "lake" {
  path_pattern             = local.pattern
  files                    = formatlist("${local.export}/%s", ["clash/1", "clash/2", "stray"])
  table                    = local.table
  as_of                    = "2999-01-01T00:00:00Z"
  exclude                  = ["*.tmp"]
  create_namespaces        = true
  errors_file              = "report.jsonl"
  schema_evolution         = ["add_columns"]
  required_columns         = ["id"]
  on_incompatible_schema   = "refuse_table"
  on_unchecked_file        = "reject"
  on_possibly_retired_file = "reject"
  hive_partitioning        = false
  partition_column_types   = { shard = "long" }
  partition_fields         = ["truncate(id, 1000)"]
  sort_fields              = ["id"]
  table_properties         = { owner = "ingest" }
  format_version           = 2
  overrides                = local.overrides

  timeouts {
    read = "30m"
  }
}

output "report" {
  value = data.iceberg_registration_report.lake
}

output "routed" {
  value = provider::iceberg::route(local.pattern, local.table, "${local.export}/orders/1")
}
