#!/usr/bin/env bash
# Usage, from the top of the tree: debug_containers_test.sh COMPILER
# libstdc++'s debug mode changes the layout of a TypeSpec. A host built in that mode must then ask
# for other symbols than the library has, so that it fails to link, and the names must say why.
set -euo pipefail

assembly() {
  "$@" -x c++ -std=c++20 -Iinclude -S -o - - <<'SOURCE'
#include "tenure/type.h"
void Register(const tenure::TypeSpec&) {}
SOURCE
}

[[ $(assembly "$1") != *Register*GLIBCXX_DEBUG* ]]
[[ $(assembly "$1" -D_GLIBCXX_DEBUG) == *Register*GLIBCXX_DEBUG* ]]
