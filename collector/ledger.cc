#include "collector/ledger.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>

#include "absl/strings/str_format.h"
#include "platform/process.h"

namespace tenure::internal {

Ledger::Ledger(const Parts& heap, bool logs)
    : heap_(heap), logs_(logs), time_of_major_(heap.clock.Now()) {}

void Ledger::CountMinor() {
  ++heap_.stats.minor_collections;
  allocated_at_minor_ = heap_.stats.allocated_bytes;
  heap_.stats.live_bytes = heap_.spaces.tenured_bytes() + heap_.spaces.nursery.used_bytes();
}

void Ledger::CountMajor(MajorOutcome outcome, Cause cause) {
  const Spaces& spaces = heap_.spaces;
  Stats& stats = heap_.stats;
  const size_t marked_bytes = spaces.marker.marked_bytes();
  ++stats.major_collections;
  stats.marked_bytes += marked_bytes;
  stats.live_bytes = marked_bytes + (spaces.blueprint.has_eden ? spaces.nursery.used_bytes()
                                                               : outcome.young_bytes);

  outcome.interval = heap_.clock.Now() - time_of_major_;

  heap_.roots.handles().Shrink();
  heap_.spaces.footprint_after_major = spaces.footprint_bytes();
  allocated_at_major_ = stats.allocated_bytes;
  time_of_major_ = heap_.clock.Now();
  idle_time_ = {};
  finalizers_at_major_ = heap_.roots.finalizers().watched_count();

  outcome.root_bytes += spaces.marker.reported_slots() * kWordBytes + heap_.roots.overhead_bytes();
  outcome.external_bytes = heap_.roots.native_owners().external_bytes();
  outcome.was_speculative = cause == Cause::kAge || cause == Cause::kIdleTime;
  heap_.sizing.AfterMajor(outcome);
  heap_.pacer.AfterMajor(outcome.tenured_bytes, marked_bytes);
  SetGoals();
}

void Ledger::SetGoals() {
  Budget& budget = heap_.spaces.budget;
  budget.set_held_back(heap_.sizing.large_reserve_bytes());
  budget.set_reserve(heap_.sizing.compaction_reserve_bytes());
  const size_t usable_bytes =
      Excess(budget.limit(), budget.held_back() + budget.reserve() +
                                 heap_.plan.least_nursery_bytes() + heap_.spaces.fixed_bytes);
  heap_.pacer.SetGoals(heap_.sizing.major_trigger_bytes(),
                       usable_bytes / kBlockCostBytes * kBlockBytes);
}

void Ledger::Log(const char* kind, Cause cause, Duration time, const Stats& before) const {
  if (!logs_) return;
  const Stats& stats = heap_.stats;
  PrintMessage(absl::StrFormat(
      "%s %d (%s): %.3f ms, allocated %d, copied %d, promoted %d, cards %d, live %d, "
      "committed %d, nursery %d",
      kind, stats.minor_collections + stats.major_collections, CauseName(cause),
      std::chrono::duration<double, std::milli>(time).count(), stats.allocated_bytes,
      stats.copied_bytes - before.copied_bytes, stats.promoted_bytes - before.promoted_bytes,
      stats.cards_scanned - before.cards_scanned, stats.live_bytes, heap_.spaces.budget.committed(),
      heap_.spaces.nursery.allocation_area().capacity()));
}

void Ledger::NoteIdleTime(Duration time) {
  // An offer may be endless, to mean that the collector should take what it needs.
  idle_time_ += std::clamp<Duration>(time, {}, std::chrono::seconds(1));
}

Age Ledger::AgeAt(std::optional<Duration> now) const {
  return {heap_.stats.allocated_bytes - allocated_at_major_,
          now ? *now - time_of_major_ + idle_time_ : Duration()};
}

}  // namespace tenure::internal
