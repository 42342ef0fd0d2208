// The workloads on mimalloc, through its own entry points, which skip malloc's test of the size.
#include <mimalloc.h>

#include <cstddef>

#include "bench/workloads/catalog.h"
#include "bench/workloads/memory.h"
#include "bench/workloads/plain_memory.h"

namespace tenure::bench {
namespace {

struct Mimalloc {
  static constexpr bool kFreesByHand = true;

  template <size_t kBytes, bool kPointerFree>
  static void* Allocate() {
    static_assert(kBytes <= MI_SMALL_SIZE_MAX);
    return OrExit(mi_malloc_small(kBytes));
  }

  template <bool kPointerFree>
  static void* AllocateArray(size_t bytes) {
    return OrExit(kPointerFree ? mi_malloc(bytes) : mi_zalloc(bytes));
  }

  static void Free(void* object) { mi_free(object); }
};

}  // namespace
}  // namespace tenure::bench

int main(int argc, char** argv) {
  return tenure::bench::RunNamedWorkload<tenure::bench::PlainMemory<tenure::bench::Mimalloc>>(argc,
                                                                                              argv);
}
