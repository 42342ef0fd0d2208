#!/usr/bin/env bash
# Usage: cross.sh CACHE windows|musl|16k|macos [PROGRAM...]
# Builds for another system in CACHE, and runs the test programs named, or all. For macOS it only
# builds. CMAKE_BUILD_PARALLEL_LEVEL sets the number of jobs.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(dirname "$(dirname "$here")")
cache=$1 system=$2
shift 2

packages=(cmake ninja-build dpkg-dev googletest libxxhash-dev python3)
[[ $system != windows ]] || packages+=(g++-mingw-w64-x86-64-posix wine wine64)
"$root/tools/need.sh" "${packages[@]}"
"$here/fetch_abseil.sh" "$cache/abseil"
# Alone in a folder, since the headers beside it are this system's.
mkdir -p "$cache/xxhash"
ln -sf /usr/include/xxhash.h "$cache/xxhash"

# Each checkout has its own. The run with 16 KiB pages links the objects that musl's does.
build=$cache/${system/16k/musl}-$(cksum <<<"$root" | cut -d ' ' -f 1)
mkdir -p "$build"

# CMake wants each of Zig's tools as a program of its own. Debian's Abseil links GCC's libatomic,
# which Zig does not need, with flags that it does not know.
zig_tool() {
  cat >"$build/$1" <<END
#!/usr/bin/env bash
kept=()
for word; do [[ \$word == -Wl,--p*-state* || \$word == -latomic ]] || kept+=("\$word"); done
exec $(printf %q "$cache/zig/bin/x86_64-conda-linux-gnu-zig") ${*:2} "\${kept[@]}"
END
  chmod +x "$build/$1"
}

use_zig() {
  "$here/fetch_zig.sh" "$cache/zig"
  export ZIG_GLOBAL_CACHE_DIR=$cache/zig-cache ZIG_LOCAL_CACHE_DIR=$cache/zig-cache
  # Unless told otherwise, Zig adds debugging information and checks for undefined behaviour.
  zig_tool cc cc -target "$1" -g0 -fno-sanitize=undefined
  zig_tool c++ c++ -target "$1" -g0 -fno-sanitize=undefined
  zig_tool ar ar
  zig_tool ranlib ranlib
  flags+=(-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY
    "-DCMAKE_C_COMPILER=$build/cc" "-DCMAKE_CXX_COMPILER=$build/c++"
    "-DCMAKE_AR=$build/ar" "-DCMAKE_RANLIB=$build/ranlib")
}

flags=("-DABSEIL_SOURCE=$cache/abseil" "-DTENURE_XXHASH_INCLUDE_DIR=$cache/xxhash")
case $system in
  windows)
    flags+=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=x86_64
      -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-posix
      -DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix "-DCMAKE_EXE_LINKER_FLAGS=-static -s")
    ;;
  musl | 16k)
    flags+=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=x86_64)
    use_zig x86_64-linux-musl
    ;;
  macos)
    flags+=(-DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_SYSTEM_PROCESSOR=arm64)
    use_zig aarch64-macos
    ;;
esac

[[ -f $build/build.ninja ]] || cmake -S "$here" -B "$build" -G Ninja "${flags[@]}" >&2
case $system in
  # Abseil's time zones need a framework that Zig lacks, so nothing can be linked.
  macos) mapfile -t targets < <(ninja -C "$build" -t targets all | grep -o '^tenure/.*tenure_objects.*\.cc\.o') ;;
  16k) targets=(lox "${@:-tests}") && targets=("${targets[@]/%/_16k}") ;;
  *) targets=(lox "${@:-tests}") ;;
esac
cmake --build "$build" --target "${targets[@]}" >&2

if [[ $system == macos ]]; then
  echo "Compiled ${#targets[@]} files of the library, and ran nothing."
  exit
fi
if [[ $system == windows ]]; then
  # Nothing here needs .NET or HTML, and a crash must not wait for a debugger.
  export WINEPREFIX=$cache/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe='
  [[ -d $WINEPREFIX ]] || { wine wineboot --init >&2 && wineserver --wait; }
  # A program fails if it reaches a server that is shutting down. This fails if one is running.
  wineserver --persistent=10 &>/dev/null || true
fi
exec /usr/bin/python3 "$here/run_tests.py" "$system" "$build" "$@"
