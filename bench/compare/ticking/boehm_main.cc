// Usage: ticking_boehm NAME [incremental]
// Records a workload on Boehm's collector, set up by its usual environment variables.
#include <cstddef>
#include <cstdlib>
#include <string_view>
#include <type_traits>

#include "bench/compare/boehm_allocator.h"
#include "bench/compare/ticking/recorded_workloads.h"
#include "bench/workloads/catalog.h"
#include "bench/workloads/plain_memory.h"

namespace tenure::bench {
namespace {

using BoehmMemory = PlainMemory<BoehmAllocator>;

// Tells the collector of each store. Otherwise it would protect pages, at a fault for each.
class BoehmMemoryWithBarrier : public BoehmMemory {
 public:
  // An object on a free list may be marked already, so its first values are stores too.
  template <class T, class... Args>
  [[gnu::always_inline]] T* New(Args... args) const {
    T* object = BoehmMemory::New<T>(args...);
    if constexpr (!PointerFree<T>) GC_end_stubborn_change(object);
    return object;
  }

  template <class T>
  static void Store(T*& field, std::type_identity_t<T*> value) {
    GC_ptr_store_and_dirty(static_cast<void*>(&field), value);
  }

  template <class Holder, class T>
  static void Store(Holder* holder, T* Holder::*field, std::type_identity_t<T*> value) {
    Store(holder->*field, value);
  }

  template <class Array>
  static void Store(Array* array, size_t index, typename Array::Element value) {
    Store(Elements(array)[index], value);
  }
};

// An incremental collection has no GC_EVENT_START.
void OnEvent(GC_EventType event) {
  if (event == GC_EVENT_RECLAIM_START) ForgetPointerFreeLists();
}

template <class M>
int Run(std::string_view name) {
  return RunRecordedWorkload<Ticking<M>>(name, [](auto workload) {
    PrintChecksum(workload.Run(M{}, 0));
    return EXIT_SUCCESS;
  });
}

int Main(std::string_view name, std::string_view variant) {
  StartBoehm(OnEvent);
  if (variant != "incremental") return Run<BoehmMemory>(name);
  GC_set_manual_vdb_allowed(1);
  GC_enable_incremental();
  if (!GC_is_incremental_mode()) std::abort();
  return Run<BoehmMemoryWithBarrier>(name);
}

}  // namespace
}  // namespace tenure::bench

int main(int argc, char** argv) {
  return tenure::bench::Main(argc > 1 ? argv[1] : "", argc > 2 ? argv[2] : "");
}
