#!/usr/bin/env bash
# Usage: precompile.sh gcc|SANITIZERS
# Precompiles the common system headers, since parsing them is up to half of a build. For GCC it
# prints the name to give to -include. For Clang with -fsanitize=SANITIZERS it prints the folder to
# give to -include-pch.
set -euo pipefail

headers=(
  algorithm array atomic bit chrono condition_variable functional map memory mutex optional random
  set span string string_view thread vector
  absl/container/flat_hash_map.h absl/container/flat_hash_set.h absl/status/statusor.h
  absl/strings/str_cat.h absl/strings/str_format.h gmock/gmock.h gtest/gtest.h
)
name=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/tenure/precompiled/${1//,/-}

# The flags follow .bazelrc. Each compiler takes the file in the folder that suits a compilation,
# and stops if none does.
if [[ $1 == gcc ]]; then
  folder=$name.gch
  packages=(g++)
  compiler=(g++ -DNDEBUG -ffunction-sections -fdata-sections)
  source=/dev/stdin
  variants=("-O0 -fno-exceptions" "-O2 -fno-exceptions")
else
  folder=$name
  packages=(clang libclang-rt-dev)
  compiler=(clang "-fsanitize=$1" -fpch-instantiate-templates)
  source=-
  variants=("-O0 -fno-exceptions" "-O1 -fno-exceptions" "-O1 -fexceptions"
    "-O1 -fexceptions -fPIC -fno-semantic-interposition")
fi
"$(dirname "${BASH_SOURCE[0]}")/need.sh" "${packages[@]}" libabsl-dev libgtest-dev libgmock-dev
mkdir -p "$folder"

# The source is a pipe because Bazel would refuse a file as an undeclared input.
jobs=()
for flags in "${variants[@]}"; do
  # shellcheck disable=SC2086
  printf '#include <%s>\n' "${headers[@]}" |
    "${compiler[@]}" -x c++-header -std=c++20 -fno-rtti $flags "$source" \
      -o "$folder/${flags// /}.pch" &
  jobs+=($!)
done
for job in "${jobs[@]}"; do wait "$job"; done
echo "$name"
