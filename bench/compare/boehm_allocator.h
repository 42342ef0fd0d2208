// The Boehm-Demers-Weiser collector as an allocator (see plain_memory.h).
#ifndef BENCH_COMPARE_BOEHM_ALLOCATOR_H_
#define BENCH_COMPARE_BOEHM_ALLOCATOR_H_

#define GC_THREADS  // For parallel marking.
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>

#include "bench/workloads/memory.h"

namespace tenure::bench {
// One file in each program includes this, and internal linkage lets it be optimised as a whole.
namespace {  // NOLINT(google-build-namespaces)

// Free lists by kind and size, as gc_inline.h has them. Its own macro makes a call at each
// allocation for the sake of incremental mode.
inline void* free_lists[2][GC_TINY_FREELISTS];

[[gnu::noinline]] inline void* Refill(int kind, size_t granules) {
  GC_generic_malloc_many(granules * GC_GRANULE_BYTES, kind, &free_lists[kind][granules]);
  return OrExit(free_lists[kind][granules]);
}

struct BoehmAllocator {
  static constexpr bool kFreesByHand = false;

  template <size_t kBytes, bool kPointerFree>
  static void* Allocate() {
    return AllocateArray<kPointerFree>(kBytes);
  }

  template <bool kPointerFree>
  [[gnu::always_inline]] static void* AllocateArray(size_t bytes) {
    constexpr int kKind = kPointerFree ? GC_I_PTRFREE : GC_I_NORMAL;
    const size_t granules = (bytes + GC_GRANULE_BYTES - 1) / GC_GRANULE_BYTES;
    if (granules >= GC_TINY_FREELISTS) return OrExit(GC_malloc_kind(bytes, kKind));
    void* object = free_lists[kKind][granules];
    if (object == nullptr) [[unlikely]] {
      object = Refill(kKind, granules);
    }
    void* next = GC_NEXT(object);
    free_lists[kKind][granules] = next;
    __builtin_prefetch(next, 1);
    return object;  // The caller overwrites the link, which is the only word that is not zero.
  }
};

// Pointer-free objects are not traced, so a collection frees all but the head of such a list.
inline void ForgetPointerFreeLists() {
  for (void*& list : free_lists[GC_I_PTRFREE]) list = nullptr;
}

// The collector has no setting for this. The call skips whatever in the range is not mapped.
inline void UseHugePages() {
  const auto page = static_cast<uintptr_t>(getpagesize());
  const uintptr_t begin = reinterpret_cast<uintptr_t>(GC_least_plausible_heap_addr) & ~(page - 1);
  const auto end = reinterpret_cast<uintptr_t>(GC_greatest_plausible_heap_addr);
  madvise(reinterpret_cast<void*>(begin), end - begin, MADV_HUGEPAGE);
}

// `on_event` must call ForgetPointerFreeLists in each collection.
inline void StartBoehm(GC_on_collection_event_proc on_event) {
  GC_set_all_interior_pointers(0);  // Or each object would be a byte longer, and so a granule.
  GC_INIT();
  GC_start_mark_threads();
  GC_set_on_collection_event(on_event);
  UseHugePages();
}

}  // namespace
}  // namespace tenure::bench

#endif  // BENCH_COMPARE_BOEHM_ALLOCATOR_H_
