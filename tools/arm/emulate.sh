#!/usr/bin/env bash
# Usage: emulate.sh TEST [ARGUMENT...]
# Runs one test of --config=arm. A script runs on the host. Any test that starts a program built
# for aarch64 must put $TENURE_EMULATOR before it, since the kernel may not know the format.
set -euo pipefail

export TENURE_EMULATOR=qemu-aarch64 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu

# qemu keeps a record for each reserved page, so a default reservation would take it seconds. Under
# this cap a heap reserves less. A few tests need big heaps.
case ${1##*/} in
  environment_test | options_test) ;;
  finalizer_test) ulimit -S -v $((16 << 20)) ;;
  limits_test | model_test | sizing_test | triggers_test | weak_test) ulimit -S -v $((10 << 20)) ;;
  marking_test | threads_test) ulimit -S -v $((4 << 20)) ;;
  *) ulimit -S -v $((2 << 20)) ;;
esac

if cmp --silent --bytes=4 "$1" <(printf '\177ELF'); then
  exec "$TENURE_EMULATOR" "$@"
fi
exec "$@"
