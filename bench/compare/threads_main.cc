// Usage: threads one-mutator|two-mutators|mark-splay|mark-server
// One run of `./run threads`, with the options in TENURE_OPTIONS. Prints a checksum, and how many
// bytes were allocated or marked in how many seconds.
#include <chrono>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <string_view>
#include <thread>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bench/workloads/catalog.h"
#include "bench/workloads/server.h"
#include "bench/workloads/tenure_memory.h"
#include "tenure/heap.h"
#include "tenure/threads.h"

namespace tenure::bench {
namespace {

void ExitUnlessOk(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << "threads: " << status.message() << '\n';
  std::_Exit(EXIT_FAILURE);
}

void PrintWork(uint64_t bytes, double seconds) {
  std::printf("bytes=%" PRIu64 "\nseconds=%.6f\n", bytes, seconds);
}

void PrintMarking(const Stats& before, const Stats& after) {
  PrintWork(after.marked_bytes - before.marked_bytes,
            (after.mark_total_ms - before.mark_total_ms) / 1000);
}

// Trees so small that few survive, and that counting one needs no safepoint.
int64_t Churn(Mutator& mutator) {
  int64_t sum = 0;
  for (int i = 0; i < 5'000; ++i) sum += Trees<TenureMemory>::Run(TenureMemory(mutator), 8);
  return sum;
}

int64_t ChurnOnTwoThreads(Heap& heap) {
  int64_t other_sum = 0;
  std::thread other([&] {
    const absl::StatusOr<AttachedMutator> mutator = heap.Attach();
    ExitUnlessOk(mutator.status());
    other_sum = Churn(**mutator);
  });
  const int64_t sum = Churn(heap.mutator());
  const BlockingScope blocking(heap.mutator());
  other.join();
  return sum + other_sum;
}

int64_t TimeMutators(Heap& heap, bool two) {
  ExitUnlessOk(Trees<TenureMemory>::Register(heap));
  const auto start = std::chrono::steady_clock::now();
  const int64_t sum = two ? ChurnOnTwoThreads(heap) : Churn(heap.mutator());
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  PrintWork(heap.stats().allocated_bytes, time.count());
  return sum;
}

int64_t MarkSplay(Heap& heap) {
  ExitUnlessOk(Splay<TenureMemory>::Register(heap));
  const int64_t sum = Splay<TenureMemory>::Run(TenureMemory(heap.mutator()), 0);
  PrintMarking({}, heap.stats());
  return sum;
}

// Only the collections of the whole heap count, and not those on the way to its size.
int64_t MarkServer(Heap& heap) {
  ExitUnlessOk(Server<TenureMemory>::Register(heap));
  return Server<TenureMemory>::WithSessions(TenureMemory(heap.mutator()), 0, [&](auto&...) {
    const Stats before = heap.stats();
    for (int i = 0; i < 3; ++i) heap.mutator().Collect();
    PrintMarking(before, heap.stats());
    return 0;
  });
}

int Main(std::string_view name) {
  const absl::StatusOr<Options> options = Options{}.WithEnvironment();
  ExitUnlessOk(options.status());
  const absl::StatusOr<std::unique_ptr<Heap>> heap = Heap::Create(*options);
  ExitUnlessOk(heap.status());
  if (name == "one-mutator" || name == "two-mutators") {
    PrintChecksum(TimeMutators(**heap, name == "two-mutators"));
  } else if (name == "mark-splay") {
    PrintChecksum(MarkSplay(**heap));
  } else if (name == "mark-server") {
    PrintChecksum(MarkServer(**heap));
  } else {
    std::cerr << "usage: threads one-mutator|two-mutators|mark-splay|mark-server\n";
    return kUsageStatus;
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace tenure::bench

int main(int argc, char** argv) { return tenure::bench::Main(argc == 2 ? argv[1] : ""); }
