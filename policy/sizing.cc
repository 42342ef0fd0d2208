#include "policy/sizing.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <iterator>

namespace tenure::internal {
namespace {

// With less room than this, a small heap would spend its time on each collection's fixed costs.
constexpr size_t kLeastGrowthBytes = 4 * kMiB;
// A small heap that promotes fast may grow by as much as a big eden would take.
constexpr size_t kSmallHeapGrowthBytes = 2 * kBigEdenBytes;
constexpr size_t kLeastOfferedGrowthBytes = 64 * kMiB;
// Four times what sets off a minor collection, so that those get their chance first.
constexpr size_t kLeastExternalAllowanceBytes = 32 * kMiB;

// Stopping another thread takes tens of microseconds, which this much allocation each makes up for.
constexpr size_t kEdenBytesPerMutator = 4 * kMiB;
// Threads of a pool come and go, and each change of eden's size costs page faults.
constexpr int kStopsToForgetMutators = 256;

// One or two futile collections can be a passing peak.
constexpr int kMostFutileMajors = 3;

// Age is counted in units of one collection's work, or of these if they are more. A program is
// then well past its start before the first look, and a small heap is never worth one.
constexpr size_t kLeastAgeUnitBytes = 128 * kMiB;
constexpr Duration kLeastAgeUnitTime = std::chrono::milliseconds(500);
constexpr size_t kLeastBytesWorthALook = 8 * kMiB;
// The age of the next look, by how many in a row have found the same live data. Idle time costs the
// program nothing. Both end at about two minutes, where looks take under 1% of the time.
constexpr int kBusyAges[] = {16, 32, 64, 128, 256};
constexpr int kIdleAges[] = {1, 4, 16, 64, 256};
constexpr int kMostNeedlessLooks = std::size(kBusyAges) - 1;

}  // namespace

Sizing::Sizing(const Rules& rules) : rules_(rules) {
  AfterMajor({});
  // Much of what a program promotes first is there to stay.
  if (rules_.is_limit_given) growth_bytes_ += growth_bytes_ / 2;
}

void Sizing::NoteMutators(size_t count) {
  if (count < mutators_ && ++stops_with_fewer_mutators_ < kStopsToForgetMutators) return;
  mutators_ = count;
  stops_with_fewer_mutators_ = 0;
}

size_t Sizing::eden_bytes() const {
  if (rules_.fixed_nursery) return RoundDown(*rules_.fixed_nursery, kWordBytes);
  const size_t shared_bytes = mutators_ > 1 ? std::bit_ceil(mutators_) * kEdenBytesPerMutator : 0;
  // The whole queue has to fit in a survivor half.
  const size_t cure_bytes = nepotism_.is_curing() ? kBigEdenBytes : 0;
  const size_t walked_bytes = rules_.walks_heap ? std::bit_ceil(4 * kept_bytes()) : 0;
  return std::min(
      std::max({eden_.eden_bytes(max_eden_bytes()), shared_bytes, cure_bytes, walked_bytes}),
      max_eden_bytes());
}

size_t Sizing::young_large_bytes() const {
  return std::min(std::max(eden_bytes(), kLeastGrowthBytes), room_bytes() / 8);
}

size_t Sizing::half_bytes(size_t used_bytes) const {
  if (rules_.fixed_nursery) return RoundDown(*rules_.fixed_nursery, kWordBytes);
  const size_t bytes = std::max({kMinEdenBytes, used_bytes, last_.young_bytes + half_room_bytes_});
  return RoundUp(bytes, std::bit_floor(bytes) / 4);  // Few sizes, so it is seldom resized.
}

// The base may include the bytes of dead objects that await a release hook. Counting only half of
// it keeps those from raising the allowance again at each collection.
size_t Sizing::external_allowance_bytes() const {
  return std::max(work_bytes() + external_base_bytes_ / 2, kLeastExternalAllowanceBytes);
}

bool Sizing::IsOld(Age age, size_t held_bytes, bool is_idle) const {
  if (held_bytes < kLeastBytesWorthALook) return false;
  const int units = (is_idle ? kIdleAges : kBusyAges)[needless_looks_];
  // Marking takes about a nanosecond for each byte.
  return age.allocated_bytes >= units * std::max(work_bytes(), kLeastAgeUnitBytes) ||
         age.time >= units * std::max(Duration(work_bytes()), kLeastAgeUnitTime);
}

// Enough for a table to grow or for an error to be reported, and too little to be missed. Near the
// limit, small objects need all that is left.
size_t Sizing::large_reserve_bytes() const {
  const bool is_roomy = rules_.reserves_for_large && room_bytes() >= heap_limit() / 4;
  return is_roomy ? Excess(heap_limit() / 32, compaction_reserve_bytes()) : 0;
}

// A full heap is compacted in rounds, which start from this much. It is a block at the least.
size_t Sizing::compaction_reserve_bytes() const {
  return rules_.reserves_to_compact ? std::max(heap_limit() / 64, 68 * kKiB) : 0;
}

void Sizing::AfterMinor(const MinorOutcome& outcome) {
  if (nepotism_.is_curing()) return;
  nepotism_.AfterMinor(outcome);
  ageing_.AfterMinor(outcome);
  if (rules_.fixed_nursery) return;
  EdenTerms terms{
      .max_bytes = max_eden_bytes(), .other_bytes = {}, .aged_survival = ageing_.survival()};
  if (!rules_.is_limit_given) terms.other_bytes = major_trigger_bytes();
  eden_.AfterMinor(outcome, terms);
}

// Cycles take a share of the time that is inversely proportional to the growth. The sum of that and
// the price of the growth is least at a square root, as in MemBalancer (Kirisame et al., 2022).
size_t Sizing::BalancedGrowth() const {
  const size_t work = work_bytes();
  const size_t usual_bytes = std::max(work / 4 * 3, kLeastGrowthBytes);
  if (!last_.was_cycle || last_.interval.count() <= 0) return usual_bytes;
  // Helpers mark a byte in about a nanosecond, and their time counts for a quarter.
  const Duration time = last_.time + Duration(last_.was_helped ? work / 4 : 0);
  const double share = std::chrono::duration<double>(time) / last_.interval;
  const size_t nursery_bytes = eden_bytes() * 3 / 2;
  const auto heap_bytes = static_cast<double>(work + usual_bytes + nursery_bytes);
  const double bytes =
      std::sqrt(share * static_cast<double>(last_.entered_bytes) * heap_bytes / kPriceOfMemory);
  // Roots are read in pauses, however many helpers there are.
  const size_t least_bytes = std::max(usual_bytes - live_bytes() / 8 * 3, kLeastGrowthBytes);
  return std::clamp(static_cast<size_t>(bytes), least_bytes,
                    std::max(usual_bytes, kSmallHeapGrowthBytes));
}

void Sizing::AfterMajor(const MajorOutcome& outcome) {
  const size_t before_bytes = live_bytes() + last_.external_bytes;
  last_ = outcome;
  const size_t after_bytes = live_bytes() + last_.external_bytes;
  // Live data that has changed by a quarter may be a spike, or the end of one.
  if (after_bytes > before_bytes + before_bytes / 4 || after_bytes < before_bytes / 4 * 3) {
    needless_looks_ = 0;
  } else if (outcome.was_speculative) {
    needless_looks_ = std::min(needless_looks_ + 1, kMostNeedlessLooks);
  }
  nepotism_.AfterMajor(!outcome.was_cycle || after_bytes > before_bytes + growth_bytes_ / 2);
  if (nepotism_.is_curing()) {
    eden_ = {};
    ageing_ = {};
  }
  futile_majors_ = outcome.was_futile ? futile_majors_ + 1 : 0;
  external_base_bytes_ = outcome.external_bytes;

  // Room in proportion to the work keeps the cost of each byte allocated constant. An offer of
  // memory buys a quarter of the collections. Without one, the heap stays under twice its data.
  const size_t work = work_bytes();
  growth_bytes_ =
      rules_.is_limit_given ? std::max(3 * work, kLeastOfferedGrowthBytes) : BalancedGrowth();
  half_room_bytes_ = std::max(rules_.is_limit_given ? 3 * work : work / 2, kMinEdenBytes / 2);
  // With its survivor halves and its reserve, eden takes nearly three times its size. One major
  // collection may find a passing peak, so that has to be high before it shrinks eden.
  // With no limit, it may double when there are 6 MiB of live data, and again at 48 MiB.
  const size_t eden_bytes =
      rules_.is_limit_given
          ? std::min(heap_limit() / 8, room_bytes() / 5)
          : kBigEdenBytes + std::min(live_bytes(), kBigEdenBytes) + live_bytes() / 3;
  roomy_eden_bytes_ = std::bit_floor(std::clamp(eden_bytes, kMinEdenBytes, kMaxEdenBytes));
}

void Sizing::AfterFreeingExternal(size_t finalized_bytes, size_t external_bytes) {
  external_base_bytes_ = std::min(Excess(external_base_bytes_, finalized_bytes), external_bytes);
}

bool Sizing::TakeFutility() {
  if (futile_majors_ < kMostFutileMajors) return false;
  futile_majors_ = 0;
  return true;
}

void Sizing::Reset() {
  eden_ = {};
  ageing_ = {};
  half_room_bytes_ = last_.young_bytes / 8 + kMinEdenBytes / 2;
}

}  // namespace tenure::internal
