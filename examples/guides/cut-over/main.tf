terraform {
  required_providers {
    iceberg = { source = "terraform.local/addfiles/iceberg" }
  }
}

resource "iceberg_file_registration" "lake" {
  path_pattern = "lake/{table}/**"
  table        = "default.{table}"
  as_of        = plantimestamp()

  mode                   = "mirror"
  max_shrink_percent     = 30
  remove_files           = []
  expire_snapshots_after = "168h"

  lifecycle {
    postcondition {
      condition     = !terraform.applying || length(self.out_of_sync_tables) == 0
      error_message = join("\n", [for name, why in self.out_of_sync_tables : "${name} is out of sync: ${why}"])
    }
  }
}
