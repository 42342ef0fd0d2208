// The workloads on the Boehm-Demers-Weiser collector, sized by its usual environment variables.
#define GC_THREADS  // For parallel marking.
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>

#include "bench/compare/pause_timer.h"
#include "bench/workloads/catalog.h"
#include "bench/workloads/memory.h"
#include "bench/workloads/plain_memory.h"

namespace tenure::bench {
namespace {

PauseTimer pauses;

// Free lists by kind and size, as gc_inline.h has them. Its own macro makes a call at each
// allocation for the sake of incremental mode, which is off.
void* free_lists[2][GC_TINY_FREELISTS];

[[gnu::noinline]] void* Refill(int kind, size_t granules) {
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

void OnEvent(GC_EventType event) {
  if (event == GC_EVENT_START) {
    pauses.Begin();
    // Pointer-free objects are not traced, so all but the head of such a list is about to be freed.
    for (void*& list : free_lists[GC_I_PTRFREE]) list = nullptr;
  } else if (event == GC_EVENT_END) {
    pauses.End();
  }
}

// The collector has no setting for this. The call skips whatever in the range is not mapped.
void UseHugePages() {
  const auto page = static_cast<uintptr_t>(getpagesize());
  const uintptr_t begin = reinterpret_cast<uintptr_t>(GC_least_plausible_heap_addr) & ~(page - 1);
  const auto end = reinterpret_cast<uintptr_t>(GC_greatest_plausible_heap_addr);
  madvise(reinterpret_cast<void*>(begin), end - begin, MADV_HUGEPAGE);
}

int Main(int argc, char** argv) {
  GC_set_all_interior_pointers(0);  // Or each object would be a byte longer, and so a granule.
  GC_INIT();
  GC_start_mark_threads();
  GC_set_on_collection_event(OnEvent);
  UseHugePages();
  return RunNamedWorkload<PlainMemory<BoehmAllocator>>(argc, argv);
}

}  // namespace
}  // namespace tenure::bench

int main(int argc, char** argv) { return tenure::bench::Main(argc, argv); }
