variable "lake" {
  type    = string
  default = "s3://lake/export"
}

variable "shard_index" {
  type = number
}

variable "shard_count" {
  type = number
}

resource "iceberg_file_registration" "lake" {
  path_pattern = "${var.lake}/{table}/**"
  table        = "default.{table}"
  as_of        = plantimestamp()
  errors_file  = "errors.jsonl"

  shard = { index = var.shard_index, count = var.shard_count }
}
