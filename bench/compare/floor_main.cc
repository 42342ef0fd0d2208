// The floor: bump allocation with no header, no barrier, no roots and no collector.
//
// It never reuses memory, so a plain run would measure page faults. It therefore runs twice over
// the same arena, and reports the second run's time.
#include <sys/mman.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "bench/workloads/catalog.h"
#include "bench/workloads/memory.h"
#include "bench/workloads/plain_memory.h"

namespace tenure::bench {
namespace {

// More than any workload allocates, so there is no limit to test.
constexpr size_t kArenaBytes = size_t{4} << 30;
constexpr size_t kPrefetchBytes = 2048;

// No field has this type, so a store to one does not make the compiler reload it.
unsigned long long top;  // NOLINT(google-runtime-int)

struct BumpAllocator {
  static constexpr bool kFreesByHand = false;

  template <size_t kBytes, bool kPointerFree>
  static void* Allocate() {
    return Bump(kBytes);
  }

  template <bool kPointerFree>
  static void* AllocateArray(size_t bytes) {
    return kPointerFree ? Bump(bytes) : std::memset(Bump(bytes), 0, bytes);
  }

  static void* Bump(size_t bytes) {
    auto* object = reinterpret_cast<char*>(top);
    top += (bytes + 7) & ~size_t{7};
    __builtin_prefetch(object + kPrefetchBytes, 1);
    return object;
  }
};

using FloorMemory = PlainMemory<BumpAllocator>;

int Main(int argc, char** argv) {
  void* arena = mmap(nullptr, kArenaBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena == MAP_FAILED) ExitOutOfMemory();
  madvise(arena, kArenaBytes, MADV_HUGEPAGE);
  return RunNamedWorkload<FloorMemory>(argc, argv, [arena](auto workload) {
    int64_t checksum = 0;
    std::chrono::duration<double> elapsed{};
    for (int run = 0; run < 2; ++run) {
      top = reinterpret_cast<uintptr_t>(arena);
      const auto start = std::chrono::steady_clock::now();
      checksum = workload.Run(FloorMemory{}, 0);
      elapsed = std::chrono::steady_clock::now() - start;
    }
    PrintChecksum(checksum);
    std::printf("seconds=%.6f\n", elapsed.count());
    return EXIT_SUCCESS;
  });
}

}  // namespace
}  // namespace tenure::bench

int main(int argc, char** argv) { return tenure::bench::Main(argc, argv); }
