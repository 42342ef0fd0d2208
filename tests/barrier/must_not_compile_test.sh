#!/usr/bin/env bash
# Usage, from the top of the tree: must_not_compile_test.sh COMPILER SOURCE
set -euo pipefail

source=$2
compile=("$1" -x c++ -std=c++20 -fsyntax-only -Iinclude "$source")

"${compile[@]}"

report=$(LC_ALL=C "${compile[@]}" -DMISUSE 2>&1 || true)
# Compilers quote the source too, which would match its own comments.
errors=$(grep 'error: ' <<<"$report" || true)
cases=$(grep -n '// refused: ' "$source")

status=0
while IFS=: read -r line code; do
  if ! grep -qF "$source:$line:" <<<"$report" || ! grep -qF "${code#*refused: }" <<<"$errors"; then
    echo "Not refused as expected, at line $line:$code"
    status=1
  fi
done <<<"$cases"
((status == 0)) || echo "$report"
exit "$status"
