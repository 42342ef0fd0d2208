#!/usr/bin/env bash
# Usage: emulate.sh TEST [ARGUMENT...]
# Runs one test of --config=arm. A script runs on the host. Any test that starts a program built
# for aarch64 must put $TENURE_EMULATOR before it, since the kernel may not know the format.
set -euo pipefail

export TENURE_EMULATOR=qemu-aarch64 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu

if cmp --silent --bytes=4 "$1" <(printf '\177ELF'); then
  exec "$TENURE_EMULATOR" "$@"
fi
exec "$@"
