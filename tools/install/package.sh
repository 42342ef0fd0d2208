#!/usr/bin/env bash
# Usage: package.sh [FOLDER]
# Archives the files that Git tracks, as they are now, and prints the archive's path.
set -euo pipefail

root=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../..

if (($# > 1)) || [[ ${1:-} == -* ]]; then
  echo "Usage: ./run package [FOLDER]" >&2
  exit 64
fi
if [[ ! -e $root/.git ]]; then
  echo "Cannot package: this is not a Git checkout, and Git lists the files to archive." >&2
  exit 1
fi
"$root/tools/need.sh" git cmake

name=tenure-$(cmake -P "$root/tools/cmake/version.cmake")
folder=${1:-.}
if ! mkdir -p "$folder" || [[ ! -w $folder ]]; then
  echo "Cannot package: $folder is not a folder that you can write to." >&2
  exit 1
fi
archive=$folder/$name.tar.gz
trap 'rm -f "$archive.part"' EXIT

# Owners, modes and times are fixed, so that the same files give the same bytes.
git -C "$root" ls-files -z |
  tar --create --directory="$root" --null --files-from=- --transform="s|^|$name/|S" \
    --owner=0 --group=0 --numeric-owner --mode=u+w,go=u-w \
    --mtime="@$(git -C "$root" log -1 --format=%ct)" |
  gzip --no-name >"$archive.part"
mv "$archive.part" "$archive"
echo "$archive"
