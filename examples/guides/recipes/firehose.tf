# s3://lake/firehose/clicks/2024/01/31/09/clicks-1-2024.parquet
resource "iceberg_file_registration" "firehose" {
  path_pattern = "s3://lake/firehose/{stream}/{year}/{month}/{day}/**"
  table        = "firehose.{stream}"
  as_of        = plantimestamp()

  normalize_table_names  = true
  partition_fields       = ["year", "month", "day"]
  partition_column_types = { year = "int", month = "int", day = "int" }
  convert_files          = true
}
