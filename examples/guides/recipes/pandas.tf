# s3://lake/science/runs/a.parquet
resource "iceberg_file_registration" "pandas" {
  path_pattern = "s3://lake/science/{table}/**"
  table        = "science.{table}"
  as_of        = plantimestamp()

  mode           = "mirror" # to_parquet writes over the old file
  ignore_columns = ["__index_level_0__"]
  convert_files  = true # for nanoseconds, time zones, categories and columns of None
}
