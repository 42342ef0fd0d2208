#!/usr/bin/env bash
# Usage, from the top of the tree: tidy.sh FILE...
# Runs clang-tidy on each file, one job per processor.
set -euo pipefail

if (($# > 1)); then
  printf '%s\0' "$@" | xargs --null --max-args=1 --max-procs="$(nproc)" "$0"
  exit
fi

flags=(-x c++ -std=c++20 -fno-exceptions -fno-rtti)
# A header is C if a C file beside it includes it.
if [[ $1 == *.c ]] || grep -qsF "#include \"$1\"" "$(dirname "$1")"/*.c; then
  flags=(-x c -std=c11)
fi

# Printed whole and only on failure: jobs do not interleave, and a clean file says nothing.
report=$(clang-tidy --quiet "$1" -- "${flags[@]}" -I. -Iinclude 2>&1) && exit
grep -vE '^[0-9]+ warnings? generated' <<<"$report"
exit 1
