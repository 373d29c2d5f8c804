"""Reads `terraform show -json` of a saved plan, and fails unless it only appends files and adds columns."""

import json
import sys

outputs = json.load(sys.stdin)["planned_values"]["outputs"]
objections = [f"{row['table']}: taking files out needs a review" for row in outputs["removals"]["value"]]
for row in outputs["report"]["value"]:
    if row["row_type"] == "summary" and not row["allowed"]:
        objections.append(f"{row['table']}: {row['reason']}")
    if row["row_type"] == "schema":
        changes = [change for change in row["changes"] if not change.startswith("add ")]
        objections += [f"{row['table']}: {change} needs a review" for change in changes]

if objections:
    sys.exit("\n".join(objections))
