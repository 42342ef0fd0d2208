// A minor collection's time against the size of old space.
#include <memory>
#include <random>
#include <vector>

#include "absl/strings/str_cat.h"
#include "bench/studies/common/command.h"
#include "bench/studies/scaling/scaling.h"

namespace tenure::studies {
namespace {

constexpr size_t kSmallBytes = 16 * kMiB;
constexpr size_t kBigBytes = 1024 * kMiB;
constexpr double kTarget = 1.2;
constexpr int kCollections = 301;

// With its header it is as long as a card, so no two holders' `young` fields share one.
struct Holder {
  static constexpr TypeId kTypeId = 2;
  static constexpr bool kNonMoving = true;
  static auto Describe() {
    return Layout<Holder>("Holder").Field("next", &Holder::next).Field("young", &Holder::young);
  }
  Field<Holder*> next;
  Field<Pair*> young;
  uint64_t data[5];
};
constexpr size_t kHolderBytes = 8 + sizeof(Holder);

// A heap whose old space is one live list of holders.
class OldHeap {
 public:
  explicit OldHeap(size_t bytes)
      : heap_(HeapOrFail<Pair, Holder>({.heap_limit = 2 * kBigBytes, .nursery = 4 * kMiB})),
        list_(heap_->mutator()) {
    all_.reserve(bytes / kHolderBytes);
    while (all_.size() < bytes / kHolderBytes) {
      list_ = OrFail(heap_->mutator().New<Holder>(list_));
      all_.push_back(list_);
    }
    heap_->mutator().Collect();
  }

  // Takes a holder at random from each of `count` equal stretches of the first `bytes`.
  void ChooseHolders(size_t count, size_t bytes) {
    for (Holder* holder : chosen_) heap_->mutator().Store(holder, &Holder::young, nullptr);
    chosen_.clear();
    std::mt19937 random;
    for (size_t i = 0; i < count; ++i) {
      const size_t stretch = bytes / kHolderBytes / count;
      chosen_.push_back(all_[i * stretch + random() % stretch]);
    }
    for (int i = 0; i < 3; ++i) TimeMinor();
  }

  // Gives each chosen holder a new young object, and returns the seconds that collecting takes.
  double TimeMinor() {
    Mutator& mutator = heap_->mutator();
    for (Holder* holder : chosen_)
      mutator.Store(holder, &Holder::young, OrFail(mutator.New<Pair>()));
    before_ = heap_->stats();
    return Seconds([&] { mutator.Collect(Collection::kMinor); });
  }

  // How much the last timed collection added to one of the heap's counts.
  uint64_t Last(uint64_t Stats::*count) const { return heap_->stats().*count - before_.*count; }

 private:
  std::unique_ptr<Heap> heap_;
  Local<Holder*> list_;
  std::vector<Holder*> all_;  // They never move.
  std::vector<Holder*> chosen_;
  Stats before_;
};

PairedTimes TimeMinors(OldHeap& small, OldHeap& big) {
  PairedTimes times;
  for (int i = 0; i < kCollections; ++i) {
    const double small_seconds = small.TimeMinor();
    times.Add(small_seconds, big.TimeMinor());
    for (const auto count : {&Stats::copied_bytes, &Stats::cards_scanned, &Stats::marked_bytes}) {
      if (small.Last(count) != big.Last(count)) Fail("the two heaps did unequal work");
    }
  }
  return times;
}

}  // namespace

void StudyOldSpace() {
  OldHeap small(kSmallBytes);
  OldHeap big(kBigBytes);
  Table table = {{"Dirty cards", "Holders", "16 MiB, us", "1 GiB, us", "Ratio (quartiles)",
                  absl::StrCat("At most ", kTarget)}};
  for (const size_t count : {100, 1000, 10000}) {
    for (const bool is_spread : {false, true}) {
      small.ChooseHolders(count, kSmallBytes);
      big.ChooseHolders(count, is_spread ? kBigBytes : kSmallBytes);
      const PairedTimes times = TimeMinors(small, big);
      table.push_back({absl::StrCat(big.Last(&Stats::cards_scanned)),
                       is_spread ? "spread" : "the same",
                       absl::StrFormat("%.1f", 1e6 * Median(times.small)),
                       absl::StrFormat("%.1f", 1e6 * Median(times.big)), times.Ratio(0.25),
                       Verdict(Median(times.ratios) <= kTarget)});
    }
  }
  PrintTable("A minor collection, by the size of old space:", table);
}

}  // namespace tenure::studies
