// The memory manager (see memory.h) that is the C library's: `new` and `delete`, less their
// wrappers.
#ifndef BENCH_WORKLOADS_MALLOC_MEMORY_H_
#define BENCH_WORKLOADS_MALLOC_MEMORY_H_

#include <cstddef>
#include <cstdlib>

#include "bench/workloads/memory.h"
#include "bench/workloads/plain_memory.h"

namespace tenure::bench {

struct MallocAllocator {
  static constexpr bool kFreesByHand = true;

  template <size_t kBytes, bool kPointerFree>
  static void* Allocate() {
    return OrExit(std::malloc(kBytes));
  }

  template <bool kPointerFree>
  static void* AllocateArray(size_t bytes) {
    return OrExit(kPointerFree ? std::malloc(bytes) : std::calloc(1, bytes));
  }

  static void Free(void* object) { std::free(object); }
};

using MallocMemory = PlainMemory<MallocAllocator>;

}  // namespace tenure::bench

#endif  // BENCH_WORKLOADS_MALLOC_MEMORY_H_
