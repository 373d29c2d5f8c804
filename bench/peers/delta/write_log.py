"""Makes each folder a Delta table of one version, with statistics and a checkpoint, unless it is one."""

import sys

from deltalake import DeltaTable, convert_to_deltalake

for folder in sys.argv[1:]:
    if not DeltaTable.is_deltatable(folder):
        convert_to_deltalake(folder)
        DeltaTable(folder).create_checkpoint()
