"""Reads `terraform show -json` of a saved plan, and fails unless it only appends files and adds columns."""

import json
import sys

report = json.load(sys.stdin)["planned_values"]["outputs"]["report"]["value"]
# A file that is still being written is rejected now, and goes in with a later run.
TOLERATED_ERRORS = {"corrupt_file"}
# These hold back only their own table's files. The other tables go on, and a postcondition fails the job afterwards.
TOLERATED_ERRORS |= {"file_changed", "file_missing", "possible_replacement", "possibly_retired"}
RISKY_WARNINGS = {"likely_rename", "stray_file", "exclude_misses"}

objections = [f"{table}: the table is blocked" for table in report["blocked_tables"]]
objections += [f"{row['table']}: taking files out needs a review" for row in report["removals"]]
for change in report["schema_changes"]:
    if change["action"] != "add":
        objections.append(
            f"{change['table']}: {change['action']} {change['column']} to {change['type']} needs a review"
        )
for warning in report["warnings"]:
    if warning["code"] in RISKY_WARNINGS:
        objections.append(f"{warning['table'] or 'the registration'}: {warning['message']}")
for code, files in report["errors_by_code"].items():
    if code not in TOLERATED_ERRORS:
        objections.append(f"files rejected as {code}: {files}")

if objections:
    sys.exit("\n".join(objections))
