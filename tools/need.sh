#!/usr/bin/env bash
# Usage: need.sh PACKAGE...
# Installs those of the Debian packages that are missing. Leaves standard input and output alone.
set -euo pipefail
exec </dev/null >&2

# On other systems the user installs the equivalents, and the tools name what they lack.
command -v apt-get >/dev/null || exit 0

installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
missing=()
for package in "$@"; do
  grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "This needs Debian packages that are not installed: ${missing[*]}"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
if ((EUID != 0)); then
  apt=(sudo "${apt[@]}")
  if [[ ${CI:-false} == false ]]; then
    answer=no
    if (: </dev/tty) 2>/dev/null; then
      printf 'Install them with sudo apt-get? [Y/n] ' >/dev/tty
      read -r answer </dev/tty || answer=no
    fi
    if [[ $answer != @(|[Yy]|[Yy]es) ]]; then
      echo "Install them with: sudo apt-get install --no-install-recommends ${missing[*]}"
      exit 1
    fi
  fi
fi

# One unreachable source fails the update, though the others may have all that is needed.
"${apt[@]}" update || true
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null
