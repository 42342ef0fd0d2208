#!/usr/bin/env bash
# Usage: workload_test.sh C_BINARY CPP_BINARY
# The C workloads print and exit as the C++ ones do, whose checksums have a test of their own.
set -uo pipefail

failed=0
while read -r options name status; do
  outputs=()
  for program in "$1" "$2"; do
    output=$(TENURE_OPTIONS=$options "$program" "$name" 2>&1)
    # Only the first line, since C++ lists more workloads.
    outputs+=("$? ${output%%$'\n'*}")
  done
  [[ ${outputs[0]} == "${outputs[1]}" && ${outputs[0]} == "$status "* ]] && continue
  echo "$name with $options: C gave '${outputs[0]}' and C++ '${outputs[1]}'" >&2
  failed=1
done <<'CASES'
heap_limit=72M trees 0
heap_limit=48M gcbench 0
heap_limit=135M splay 0
heap_limit=120M cache 0
heap_limit=8M trees 1
heap_limt=8M trees 64
log=0 shrubs 64
CASES
exit "$failed"
