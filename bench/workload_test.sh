#!/usr/bin/env bash
# Usage: workload_test.sh WORKLOAD_BINARY
# The full-size workloads print their checksums within their limits, and failures are reported.
set -uo pipefail

program=$1
failed=0

# expect OPTIONS NAME STATUS PATTERN
expect() {
  local output status
  output=$(TENURE_OPTIONS=$1 "$program" "$2" 2>&1)
  status=$?
  [[ $status == "$3" && $output =~ $4 ]] && return
  echo "$2 with '$1': expected status $3 and /$4/, got $status and: $output" >&2
  failed=1
}

expect heap_limit=72M trees 0 '^checksum=34847678$'
expect heap_limit=48M gcbench 0 '^checksum=10074800$'
expect heap_limit=135M splay 0 '^checksum=997743160039145$'
expect heap_limit=120M cache 0 '^checksum=15246968097642$'
expect heap_limit=111M tables 0 '^checksum=4672590795509384$'
expect heap_limit=109M phases 0 '^checksum=2832362057579$'

expect heap_limit=8M trees 1 'out of memory'
expect heap_limt=8M trees 64 'heap_limt'
expect '' shrubs 64 '^usage: .*trees'

exit "$failed"
