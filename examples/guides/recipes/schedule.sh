#!/usr/bin/env bash
# Registers what has arrived. It keeps nothing from one run to the next.
set -euo pipefail
terraform=${TERRAFORM:-terraform}

rm -f terraform.tfstate
"$terraform" apply -input=false -auto-approve
