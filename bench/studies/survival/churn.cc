#include "bench/studies/survival/churn.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <random>
#include <type_traits>
#include <utility>

#include "absl/strings/str_format.h"

namespace tenure::studies {
namespace {

constexpr size_t kWordBytes = 8;
constexpr size_t kLeastHeapLimit = size_t{1} << 20;

constexpr uint8_t kSurvives = 1;
constexpr uint8_t kStores = 2;

template <size_t kValue>
using Constant = std::integral_constant<size_t, kValue>;

size_t ObjectsPerLap(const ChurnSpec& spec) { return spec.nursery_bytes / spec.object_bytes; }

size_t ShareOfLap(const ChurnSpec& spec, double share) {
  return std::llround(share * static_cast<double>(ObjectsPerLap(spec)));
}

// Every lap has the same fates, so any H bytes in a row hold exactly the same number of survivors.
std::vector<uint8_t> DrawFates(const ChurnSpec& spec) {
  std::vector<uint8_t> fates(ObjectsPerLap(spec));
  std::mt19937 random;
  std::fill_n(fates.begin(), ShareOfLap(spec, spec.mutation), kStores);
  if (spec.mutation != 0) std::shuffle(fates.begin(), fates.end(), random);

  std::vector<uint32_t> runs((fates.size() + spec.cluster - 1) / spec.cluster);
  std::iota(runs.begin(), runs.end(), 0);
  std::shuffle(runs.begin(), runs.end(), random);
  size_t left = ShareOfLap(spec, spec.survival);
  for (const size_t run : runs) {
    const size_t end = std::min((run + 1) * spec.cluster, fates.size());
    for (size_t i = run * spec.cluster; i < end && left != 0; ++i, --left) fates[i] |= kSurvives;
  }
  return fates;
}

size_t OldSlotsBytes(const ChurnSpec& spec) {
  return kWordBytes * (1 + ShareOfLap(spec, spec.mutation));
}

uint64_t Collections(const Stats& stats) {
  return stats.minor_collections + stats.major_collections;
}

}  // namespace

struct Churn::Cell {
  static constexpr TypeId kTypeId = 1;
  static auto Describe() { return Layout<Cell>("Cell").Field("link", &Cell::link); }
  Field<Cell*> link;
  using Element = uint64_t;
};

// One slot for each store of a lap. A slot is overwritten just as its survivor is due to die, so
// mutation leaves the survival rate alone.
struct Churn::OldSlots {
  static constexpr TypeId kTypeId = 2;
  static constexpr bool kNonMoving = true;
  static auto Describe() { return Layout<OldSlots>("OldSlots"); }
  using Element = Field<Cell*>;
};

absl::StatusOr<std::unique_ptr<Churn>> Churn::Create(const ChurnSpec& spec, Options options) {
  options.mode = spec.mode;
  options.nursery = spec.nursery_bytes;
  // Marking in steps keeps what dies meanwhile, which would count as survival.
  options.pause_target = options.pause_target.value_or(std::chrono::nanoseconds(0));
  if (spec.mode == Mode::kMarkSweep) {
    options.nursery.reset();
    options.heap_limit = options.heap_limit.value_or(
        std::max(kLeastHeapLimit, 2 * spec.nursery_bytes) + OldSlotsBytes(spec));
  }
  // So would what a stale word on the stack keeps.
  absl::StatusOr<std::unique_ptr<Heap>> heap = Heap::Create(options, {.exact_roots = true});
  if (!heap.ok()) return heap.status();
  if (absl::Status status = (*heap)->Register<Cell, OldSlots>(); !status.ok()) return status;
  std::unique_ptr<Churn> churn(new Churn(spec, *std::move(heap)));
  if (!churn->WarmUp()) return absl::ResourceExhaustedError("out of memory");
  return churn;
}

Churn::Churn(const ChurnSpec& spec, std::unique_ptr<Heap> heap)
    : spec_(spec),
      heap_(std::move(heap)),
      fates_(DrawFates(spec)),
      survivors_(ShareOfLap(spec, spec.survival) + 1),
      survivors_top_(&survivors_.back()),
      roots_(heap_->mutator(), "survivors", survivors_.data(), &survivors_top_),
      old_slots_(heap_->mutator()) {}

bool Churn::WarmUp() {
  if (const size_t stores = ShareOfLap(spec_, spec_.mutation); stores != 0) {
    old_slots_ = heap_->mutator().NewArray<OldSlots>(stores);
    if (old_slots_.get() == nullptr) return false;
    // A stride near the golden ratio scatters the stores, and reaches each slot once a lap.
    stride_ = stores * 618 / 1000;
    while (std::gcd(stride_, stores) != 1) ++stride_;
  }
  // Enough to fill the survivors and to touch both halves.
  for (int lap = 0; lap < 3; ++lap) {
    if (!Lap()) return false;
  }
  start_ = heap_->stats();
  return true;
}

template <bool kMutates, class Length>
bool Churn::LapOf(Length length) {
  Mutator& mutator = heap_->mutator();
  const size_t slots = kMutates ? Elements(old_slots_).size() : 0;
  Cell** next = survivors_.data();
  size_t slot = 0;
  for (const uint8_t fate : fates_) {
    Cell* const cell = mutator.NewArray<Cell>(length);
    if (cell == nullptr) return false;
    // Without a branch, whose mispredictions would swamp the allocation. A cell that is not to
    // survive is overwritten by the next one.
    *next = cell;
    next += fate & kSurvives;
    if (kMutates && (fate & kStores) != 0) {
      mutator.Store(old_slots_, slot, next == survivors_.data() ? nullptr : next[-1]);
      slot += stride_;
      if (slot >= slots) slot -= slots;
    }
  }
  return true;
}

bool Churn::Lap() {
  const auto run = [this](auto length) {
    return old_slots_.get() != nullptr ? LapOf<true>(length) : LapOf<false>(length);
  };
  // Most of a VM's allocations have a constant size, and do not call memset.
  const size_t length = spec_.object_bytes / kWordBytes - 2;
  if (length == 0) return run(Constant<0>());
  if (length == 1) return run(Constant<1>());
  if (length == 2) return run(Constant<2>());
  if (length == 3) return run(Constant<3>());
  if (length == 4) return run(Constant<4>());
  if (length == 5) return run(Constant<5>());
  if (length == 6) return run(Constant<6>());
  return run(length);
}

Stats Churn::stats() const {
  Stats stats = heap_->stats();
  for (uint64_t Stats::*count :
       {&Stats::minor_collections, &Stats::major_collections, &Stats::allocated_bytes,
        &Stats::copied_bytes, &Stats::promoted_bytes, &Stats::marked_bytes, &Stats::cards_scanned,
        &Stats::roots_visited}) {
    stats.*count -= start_.*count;
  }
  stats.pause_total_ms -= start_.pause_total_ms;
  return stats;
}

std::optional<double> Churn::CountedSurvival() const {
  const Stats counts = stats();
  if (Collections(counts) == 0) return std::nullopt;
  uint64_t found_bytes = counts.copied_bytes / Collections(counts);
  if (const uint64_t minors = counts.minor_collections; minors != 0) {
    // A major collection follows a minor one at once, and copies again what that has kept young.
    const uint64_t kept_young_bytes = (counts.copied_bytes - counts.promoted_bytes) / minors;
    found_bytes = (counts.copied_bytes - counts.major_collections * kept_young_bytes) / minors;
  } else if (spec_.mode == Mode::kMarkSweep) {
    found_bytes = counts.marked_bytes / Collections(counts);
    if (old_slots_.get() != nullptr) found_bytes -= std::min(found_bytes, OldSlotsBytes(spec_));
  }
  return static_cast<double>(found_bytes) / static_cast<double>(spec_.nursery_bytes);
}

absl::Status Churn::CheckSurvival() const {
  const std::optional<double> counted = CountedSurvival();
  if (!counted) return absl::FailedPreconditionError("the heap never collected: allocate more");
  // Survivors come in whole objects, and the newest object is always held.
  const double tolerance = spec_.survival / 100 + 2 / static_cast<double>(objects_per_lap());
  if (std::abs(*counted - spec_.survival) <= tolerance) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrFormat("asked for %g%% survival, but the heap counted %.2f%%", 100 * spec_.survival,
                      100 * *counted));
}

}  // namespace tenure::studies
