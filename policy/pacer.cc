#include "policy/pacer.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstddef>
#include <optional>

#include "policy/eden_tuner.h"

namespace tenure::internal {
namespace {

// Pauses may take half of the time, after a burst of this many targets. In a window of twenty
// targets, that leaves the program 35% even if a debt of one target follows.
constexpr int kBurstTargets = 2;
// What runs past a step's deadline is a quantum and some page faults, however long the target is.
constexpr Duration kStepOverrun = std::chrono::microseconds(300);
// A final mark often fails by bad luck, so it takes several before the target is stretched.
constexpr int kFinalMarksPerDoubling = 8;
constexpr int kMostDoublings = 16;  // Long enough for any heap, and no overflow.
// A smaller eden promotes more, and scans the same cards more often. Holding a burst of survivors
// to one target can cost a third of a program's speed, which nobody should pay without asking.
constexpr int kDefaultMinorTargets = 3;
// The cap falls at once and rises slowly, since one long pause is a miss.
constexpr int kShortMinorsToGrow = 32;
// Minor collections of one program differ by about this much, mostly in page faults.
constexpr Duration kLongestMinorMargin = std::chrono::milliseconds(2);
// Below this, the roots and the cards are most of a minor collection.
constexpr size_t kLeastEdenCap = 64 * kKiB;
// A few minor collections' promotion, so that a small heap's cycle is not overrun at once.
constexpr size_t kLeastCycleGrowthBytes = 4 * kMiB;

// Shares of the growth that a cycle is allowed. Marking is behind if the heap is further along the
// line from the first to the second than marking is through its work. From the third, every slow
// path takes a step, and at the last one pause finishes the cycle.
constexpr double kGrowthAtStart = 0.3;
constexpr double kGrowthAtEnd = 0.9;
constexpr double kUrgentGrowth = 0.95;
constexpr double kOverrunGrowth = 3;

// What can be copied in half of the target, at a byte a nanosecond. A long target can bet on lower
// survival, since it leaves time to be corrected by.
size_t MaxEdenCap(Duration target) {
  if (target.count() == 0) return kMaxEdenBytes;
  const auto ns = static_cast<size_t>(target.count());
  return std::bit_floor(
      std::clamp(target < std::chrono::milliseconds(4) ? ns * 6 / 10 : ns * 17 / 10, kLeastEdenCap,
                 kMaxEdenBytes));
}

// A thirty-second of a short target. Each quantum restarts the marker's prefetching, so a long
// target takes bigger ones.
size_t QuantumBytes(Duration target) {
  constexpr size_t kUsualBytes = 16 * kKiB;
  if (target.count() == 0) return kUsualBytes;
  const auto ns = static_cast<size_t>(target.count());
  return std::max(std::clamp(ns / 32, kCacheLineBytes, kUsualBytes),
                  std::min(ns / 128, 8 * kUsualBytes));
}

double Ratio(size_t a, size_t b) {
  return static_cast<double>(a) / static_cast<double>(std::max<size_t>(b, 1));
}
size_t Scale(size_t bytes, double factor) {
  return static_cast<size_t>(static_cast<double>(bytes) * factor);
}

}  // namespace

Pacer::Pacer(Duration target, bool is_given)
    : target_(target),
      minor_target_(is_given ? target : kDefaultMinorTargets * target),
      quantum_bytes_(QuantumBytes(target)),
      max_eden_cap_(MaxEdenCap(minor_target_)),
      eden_cap_(max_eden_cap_) {}

Duration Pacer::CreditAt(Duration now) const {
  return std::min(credit_ + (now - last_pause_end_) / 2, kBurstTargets * target_);
}

void Pacer::BeginPause(Duration now) {
  if (!enabled()) return;
  pause_start_ = now;
  credit_ = CreditAt(now);
}

void Pacer::EndPause(Duration now) {
  if (!enabled()) return;
  last_pause_end_ = now;
  if (now - pause_start_ >= target_ / 16) last_long_pause_end_ = now;
  credit_ = std::max(credit_ - (now - pause_start_) / 2, -target_);
}

Duration Pacer::end_of_pause() const {
  return pause_start_ + target_ - std::min(target_ * 3 / 10, target_ / 16 + kStepOverrun);
}

// Otherwise a few of them would overrun the cycle, and all the rest would be done in one pause.
Duration Pacer::EndOfPauseFor(size_t bytes, size_t request_bytes) const {
  if (ShareOfGrowthUsed(bytes) < kOverrunGrowth / 2) return end_of_pause();
  constexpr int kMostTargets = 3;
  // Marking takes about a nanosecond for each byte.
  const Duration share(Scale(expected_bytes_, Ratio(request_bytes, allowed_growth_bytes_)));
  return end_of_pause() + std::clamp(share - target_, Duration(), (kMostTargets - 1) * target_);
}

Pacer::PauseTimes Pacer::TimesAt(Duration now) const {
  return last_minor_end_ ? PauseTimes{now - pause_start_, now - *last_minor_end_} : PauseTimes{};
}

void Pacer::AfterMinor(Duration now) {
  if (!enabled()) return;
  last_minor_end_ = now;
  const Duration time = now - pause_start_;
  short_minors_ = time < minor_target_ / 4 ? short_minors_ + 1 : 0;
  if (time > std::max(minor_target_ * 6 / 10, minor_target_ - kLongestMinorMargin)) {
    // Roots and cards may be the cause, and a tiny eden would only visit them more often.
    eden_cap_ = std::max({eden_cap_ / 2, max_eden_cap_ / 8, kLeastEdenCap});
  } else if (short_minors_ == kShortMinorsToGrow) {
    eden_cap_ = std::min(2 * eden_cap_, max_eden_cap_);
    short_minors_ = 0;
  }
}

size_t Pacer::ExpectedLive(size_t bytes) const {
  return std::min(bytes, live_bytes_ + Scale(Excess(bytes, live_bytes_), survival_));
}

void Pacer::AfterMajor(size_t kept_bytes, size_t marked_bytes) {
  kept_bytes_ = kept_bytes;
  live_bytes_ = marked_bytes;
}

void Pacer::SetGoals(size_t trigger_bytes, size_t limit_bytes) {
  trigger_bytes_ = trigger_bytes;
  limit_bytes_ = limit_bytes;
  PlanStart();
}

void Pacer::NoteFull(size_t bytes) {
  unusable_bytes_ = Excess(limit_bytes_, bytes);
  PlanStart();
}

// The runway is the growth that is expected during the cycle, and a quarter more. It leaves some of
// the room for running outside a cycle, or one would follow another.
void Pacer::PlanStart() {
  const size_t free_bytes = RoomAt(kept_bytes_);
  has_runway_ = enabled() && free_bytes >= limit_bytes_ / 32;
  const size_t work_bytes = ExpectedLive(std::min(trigger_bytes_, capacity_bytes()));
  // Until a cycle has been seen: marking does two bytes a nanosecond, and the program runs little
  // during the first burst, and then half the time.
  const auto burst_bytes = static_cast<size_t>(2 * (2 * kBurstTargets * target_).count());
  const double growth = growth_per_marked_byte_.value_or(
      0.1 + 0.4 * Ratio(Excess(work_bytes, burst_bytes), work_bytes));
  const size_t runway_bytes =
      std::clamp(Scale(work_bytes, 1.25 * growth), free_bytes / 32, free_bytes / 4 * 3);
  start_bytes_ =
      has_runway_ ? std::min(trigger_bytes_, capacity_bytes() - runway_bytes) : trigger_bytes_;
}

void Pacer::BeginCycle(size_t bytes) {
  base_bytes_ = bytes;
  grown_bytes_ = 0;
  expected_bytes_ = ExpectedLive(bytes);
  // Far from the limit, this is what keeps memory near the live data.
  const size_t tolerated_bytes =
      std::max(Excess(trigger_bytes_, kept_bytes_) / 2, kLeastCycleGrowthBytes);
  allowed_growth_bytes_ = std::min(std::max(RoomAt(bytes), limit_bytes_ / 64), tolerated_bytes);
}

double Pacer::ShareOfGrowthUsed(size_t bytes) const {
  return Ratio(grown_bytes_ + Excess(bytes, base_bytes_), allowed_growth_bytes_);
}

bool Pacer::IsUrgent(size_t bytes) const { return ShareOfGrowthUsed(bytes) > kUrgentGrowth; }

// The allowance follows the last live data, which may have grown much since.
bool Pacer::IsOverrun(size_t bytes) const {
  return ShareOfGrowthUsed(bytes) > kOverrunGrowth &&
         Excess(bytes, base_bytes_) >= std::min(expected_bytes_ / 2 * 3, RoomAt(base_bytes_) / 2);
}

bool Pacer::IsBehind(size_t bytes, size_t marked_bytes) const {
  const double progress = std::min(1.0, Ratio(marked_bytes, expected_bytes_));
  return ShareOfGrowthUsed(bytes) > kGrowthAtStart + (kGrowthAtEnd - kGrowthAtStart) * progress;
}

bool Pacer::MayFeedHelpers(Duration now) const {
  return now - last_long_pause_end_ >= target_ / 64 && CreditAt(now).count() >= 0;
}

bool Pacer::IsStepDue(size_t bytes, size_t marked_bytes, Duration now) const {
  if (IsUrgent(bytes)) return true;
  // A small eden's collections come so often that a step would never find a gap between them.
  const Duration gap = now - last_long_pause_end_;
  const bool is_fair = gap >= target_ / 8 && CreditAt(now) >= target_ / 3;
  return is_fair || (IsBehind(bytes, marked_bytes) && gap >= target_ / 16);
}

// A final mark cannot stop during its minor collection, which eden's cap keeps to half a target, or
// while it reads the roots.
bool Pacer::HasTimeForFinalMark(Duration time_left, bool needs_minor,
                                std::optional<Duration> root_time) const {
  return time_left >= (needs_minor ? target_ / 2 : root_time.value_or(target_ / 8));
}

// Without the doubling, a busy program could keep marking from ever ending.
Duration Pacer::TimeForFinalMark(int failures) const {
  const int doublings = std::min(failures / kFinalMarksPerDoubling, kMostDoublings);
  return (target_ / 5 + Duration(1)) * (1 << doublings);
}

// Both estimates forget a bad cycle gradually: growth by half, and fragmentation by a sixteenth.
void Pacer::EndMarking(size_t bytes_before, size_t bytes_after, size_t marked_bytes) {
  // More than this comes of a nearly empty heap, and says nothing about a fuller one.
  constexpr double kMostGrowthPerMarkedByte = 4;
  grown_bytes_ = Excess(bytes_before, base_bytes_);
  growth_per_marked_byte_ =
      std::max(growth_per_marked_byte_.value_or(0) / 2,
               std::min(Ratio(grown_bytes_, marked_bytes), kMostGrowthPerMarkedByte));
  survival_ =
      std::min(1.0, Ratio(Excess(marked_bytes, live_bytes_), Excess(base_bytes_, live_bytes_)));
  unusable_bytes_ -= unusable_bytes_ / 16;
  base_bytes_ = bytes_after;
  expected_bytes_ = 0;
}

}  // namespace tenure::internal
