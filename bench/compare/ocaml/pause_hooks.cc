// Times OCaml's minor collections and major slices. Linking it in is enough.
#include "bench/compare/pause_timer.h"

// From caml/misc.h, which is not on the compiler's path.
extern "C" void (*caml_minor_gc_begin_hook)(), (*caml_minor_gc_end_hook)();
extern "C" void (*caml_major_slice_begin_hook)(), (*caml_major_slice_end_hook)();

namespace {

tenure::bench::PauseTimer pauses;

[[gnu::constructor]] void InstallHooks() {
  caml_minor_gc_begin_hook = caml_major_slice_begin_hook = [] { pauses.Begin(); };
  caml_minor_gc_end_hook = caml_major_slice_end_hook = [] { pauses.End(); };
}

}  // namespace
