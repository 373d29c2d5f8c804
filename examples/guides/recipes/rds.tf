# s3://lake/my-export/shop/public.accounts/1/part-00000.gz.parquet
resource "iceberg_file_registration" "rds" {
  path_pattern = "s3://lake/my-export/{database}/{table}/**"
  table        = "{database}.{table}"
  exclude      = ["export_*.json"]
  as_of        = plantimestamp()

  mode                  = "mirror"
  normalize_table_names = true # shop.public_accounts
}
