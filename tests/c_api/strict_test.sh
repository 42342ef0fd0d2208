#!/usr/bin/env bash
# Usage, from the top of the tree: strict_test.sh COMPILER SOURCE
# The C header compiles cleanly as C and as C++, and each misuse in SOURCE does not.
set -euo pipefail

flags=(-pedantic -Wall -Wextra -Wshadow -Wcast-qual -Wconversion -Wundef -Werror -Iinclude)
cases=$(sed -n 's/^#elif MISUSE == //p' "$2")
[[ -n $cases ]]

status=0
for language in c c++; do
  compile=("$1" -x "$language" "-std=${language}11" "${flags[@]}" -S -o - "$2")
  "${compile[@]}" -O2 >/dev/null
  for case in $cases; do
    "${compile[@]}" "-DMISUSE=$case" &>/dev/null || continue
    echo "Misuse $case compiles as $language"
    status=1
  done
done
exit "$status"
