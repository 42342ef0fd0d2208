// A program's time when its live data and its work both grow tenfold.
#include <memory>
#include <random>

#include "absl/strings/str_cat.h"
#include "bench/studies/common/command.h"
#include "bench/studies/scaling/scaling.h"

namespace tenure::studies {
namespace {

constexpr size_t kSmallLiveBytes = 16 * kMiB;
constexpr double kMostSlowdown = 13;
constexpr int kDepth = 6;
constexpr size_t kTreeBytes = ((1 << kDepth) - 1) * (8 + sizeof(Pair));

struct Forest {
  static constexpr TypeId kTypeId = 2;
  static auto Describe() { return Layout<Forest>("Forest"); }
  using Element = Field<Pair*>;
};

Pair* MakeTree(Mutator& mutator, int depth) {
  if (depth == 1) return OrFail(mutator.New<Pair>());
  const Local left(mutator, MakeTree(mutator, depth - 1));
  return OrFail(mutator.New<Pair>(left, MakeTree(mutator, depth - 1)));
}

// Fills a table with trees, then makes 16 times as many. One in four replaces a random entry.
void Run(Mode mode, size_t live_bytes, bool is_limited) {
  Options options{.mode = mode};
  if (is_limited) options.heap_limit = 4 * live_bytes;
  const std::unique_ptr<Heap> heap = HeapOrFail<Pair, Forest>(options);
  Mutator& mutator = heap->mutator();
  const size_t trees = live_bytes / kTreeBytes;
  const Local forest(mutator, OrFail(mutator.NewArray<Forest>(trees)));
  for (size_t i = 0; i < trees; ++i) mutator.Store(forest, i, MakeTree(mutator, kDepth));
  std::mt19937 random;
  for (size_t i = 0; i < 16 * trees; ++i) {
    Pair* const tree = MakeTree(mutator, kDepth);
    if (i % 4 == 0) mutator.Store(forest, random() % trees, tree);
  }
}

}  // namespace

void StudyLiveData(int rounds) {
  Table table = {{"Mode", "heap_limit", "16 MiB, s", "160 MiB, s", "Ratio (range)",
                  absl::StrCat("At most ", kMostSlowdown)}};
  for (const Mode mode : kModes) {
    for (const bool is_limited : {true, false}) {
      PairedTimes times;
      for (int round = 0; round < rounds; ++round) {
        const double small_seconds = Seconds([&] { Run(mode, kSmallLiveBytes, is_limited); });
        times.Add(small_seconds, Seconds([&] { Run(mode, 10 * kSmallLiveBytes, is_limited); }));
      }
      table.push_back({ModeName(mode), is_limited ? "4x live" : "none",
                       absl::StrFormat("%.3f", Median(times.small)),
                       absl::StrFormat("%.3f", Median(times.big)), times.Ratio(0),
                       Verdict(Median(times.ratios) <= kMostSlowdown)});
    }
  }
  PrintTable("Ten times the live data and the work:", table);
}

}  // namespace tenure::studies
