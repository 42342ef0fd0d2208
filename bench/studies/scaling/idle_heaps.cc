// The memory that idle heaps keep resident.
#include <malloc.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "bench/studies/common/command.h"
#include "bench/studies/scaling/scaling.h"

namespace tenure::studies {
namespace {

constexpr int kHeaps = 1000;
constexpr size_t kBusyBytes = 64 * kMiB;
constexpr double kTargetKiB = 1024;

// The program's own code is left out, and so is what malloc has been given back.
double ResidentKiB() {
  malloc_trim(0);
  std::ifstream totals("/proc/self/smaps_rollup");
  for (std::string word; totals >> word;) {
    if (double kib = 0; word == "Anonymous:" && totals >> kib) return kib;
  }
  Fail("cannot read /proc/self/smaps_rollup");
}

// A heap that has held a list of `bytes`. A busy one has then dropped it and collected.
std::unique_ptr<Heap> UsedHeap(Mode mode, size_t bytes) {
  std::unique_ptr<Heap> heap = HeapOrFail<Pair>({.mode = mode});
  Mutator& mutator = heap->mutator();
  Local<Pair*> list(mutator);
  for (size_t held = 0; held < bytes; held += 8 + sizeof(Pair))
    list = OrFail(mutator.New<Pair>(list));
  if (bytes == kBusyBytes) {
    list = nullptr;
    mutator.Collect();
  }
  return heap;
}

double KiBPerHeap(Mode mode, int count, size_t bytes) {
  std::vector<std::unique_ptr<Heap>> heaps(count);
  const double before = ResidentKiB();
  for (auto& heap : heaps) heap = UsedHeap(mode, bytes);
  return (ResidentKiB() - before) / count;
}

}  // namespace

void StudyIdleHeaps() {
  Table table = {{"Mode", "New", "After holding 64 MiB", "Each of 1,000", "Under 1,024"}};
  for (const Mode mode : kModes) {
    const double sizes[] = {KiBPerHeap(mode, 1, kKiB), KiBPerHeap(mode, 1, kBusyBytes),
                            KiBPerHeap(mode, kHeaps, kKiB)};
    table.push_back({ModeName(mode)});
    for (const double kib : sizes) table.back().push_back(absl::StrFormat("%.0f", kib));
    table.back().emplace_back(Verdict(*std::max_element(sizes, std::end(sizes)) < kTargetKiB));
  }
  PrintTable("Resident KiB of an idle heap:", table);
}

}  // namespace tenure::studies
