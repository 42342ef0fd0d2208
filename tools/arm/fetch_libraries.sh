#!/usr/bin/env bash
# Usage: fetch_libraries.sh DIRECTORY
# Unpacks Debian's arm64 libraries into DIRECTORY, unless it exists. Apt is given state of its own,
# so this needs no root and the system's architectures and packages stay as they are.
set -euo pipefail
exec </dev/null >&2

destination=$1
[[ -d $destination ]] && exit 0

packages=(libabsl-dev libabsl20220623 libgtest-dev libgmock-dev libbenchmark-dev libbenchmark1debian)
echo "Unpacking the arm64 builds of ${packages[*]} into $destination"

mkdir -p "$(dirname "$destination")"
work=$(mktemp -d "$destination.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial cache
touch status

apt=(
  apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
  -o "Dir::State::Lists=$PWD/lists" -o "Dir::State::Status=$PWD/status" -o "Dir::Cache=$PWD/cache"
  -o "APT::Sandbox::User=$(id -un)"
)
# One unreachable source fails the update, though the others may have all that is needed.
"${apt[@]}" update || true
"${apt[@]}" download "${packages[@]}"
for package in ./*.deb; do
  dpkg-deb --extract "$package" unpacked
done
# Last, so that an interrupted run leaves nothing that looks complete.
mv unpacked/usr/lib/aarch64-linux-gnu "$destination"
