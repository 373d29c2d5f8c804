# s3://lake/dms/HR/EMPLOYEES/LOAD00000001.parquet
resource "iceberg_file_registration" "dms" {
  path_pattern = "s3://lake/dms/{schema}/{table}/LOAD*.parquet"
  table        = "{schema}.{table}"
  exclude      = ["2*.parquet"] # the change files, which are named by their time
  as_of        = plantimestamp()

  mode                  = "mirror" # a reload writes the same names again
  normalize_table_names = true
  convert_files         = true # for unsigned integers and milliseconds
}
