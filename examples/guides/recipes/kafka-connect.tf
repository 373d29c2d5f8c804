# s3://lake/topics/prod.web.Page-Views/partition=0/prod.web.Page-Views+0+0000000000.snappy.parquet
resource "iceberg_file_registration" "kafka" {
  path_pattern = "s3://lake/topics/{topic}/**"
  table        = "kafka.{topic}"
  as_of        = plantimestamp()

  normalize_table_names = true # kafka.prod_web_page_views
  convert_files         = true # for milliseconds and two-level lists

  # Only for the time-based partitioner, whose month=01 would otherwise be text.
  partition_column_types = { year = "int", month = "int", day = "int", hour = "int" }
}
