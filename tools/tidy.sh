#!/usr/bin/env bash
# Usage, from the top of the tree: tidy.sh FILE...
# Runs clang-tidy on the files, one job per processor.
set -euo pipefail

# Checks the files as one translation unit.
tidy() {
  local flags=(-x c++ -std=c++20 -fno-rtti) file
  # A header is C if a C file beside it includes it.
  if [[ $1 == *.c ]] || grep -qsF "#include \"$1\"" "$(dirname "$1")"/*.c; then
    flags=(-x c -std=c11)
  fi
  for file in "${@:2}"; do flags+=(-include "$file"); done
  clang-tidy --quiet ${2:+--checks=-bugprone-suspicious-include} "$1" -- "${flags[@]}" \
    -I. -Iinclude 2>&1
}

# Most of the time goes on system headers, so a folder's files are tried together first. Their
# private names may clash there, so only a file that fails alone has failed.
if [[ $1 == --job ]]; then
  read -ra files <<<"$2"
  if ((${#files[@]} > 1)); then
    tidy "${files[@]}" >/dev/null && exit
    echo "$(dirname "${files[0]}")/ fails as one unit, so each file is checked alone" >&2
  fi
  status=0
  for file in "${files[@]}"; do
    # Printed whole and only on failure: jobs do not interleave, and a clean file says nothing.
    report=$(tidy "$file") && continue
    grep -vE '^[0-9]+ warnings? generated' <<<"$report"
    status=1
  done
  exit "$status"
fi

declare -A jobs mains
keys=()
for file in "$@"; do
  key=$(dirname "$file")
  if [[ $file != *.cc ]]; then
    key=$file
  elif grep -q '^int main(\|LLVMFuzzer' "$file"; then
    # A unit has room for one.
    [[ ! -v mains[$key] ]] && mains[$key]=$file || key=$file
  fi
  [[ -v jobs[$key] ]] || keys+=("$key")
  jobs[$key]+="$file "
done
for key in "${keys[@]}"; do echo "${jobs[$key]}"; done |
  xargs --delimiter='\n' --max-args=1 --max-procs="$(nproc)" "$0" --job
