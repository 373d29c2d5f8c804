# s3://lake/warehouse/sales.db/orders/shop=1/part-00000.snappy.parquet
resource "iceberg_file_registration" "spark" {
  path_pattern = "s3://lake/warehouse/{db}.db/{table}/**"
  table        = "{db}.{table}"
  as_of        = plantimestamp()

  mode           = "mirror" # INSERT OVERWRITE replaces files
  formats        = ["parquet", "orc"]
  case_sensitive = false # as Spark and Hive read
  convert_files  = true
}
