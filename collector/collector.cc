// Every slow path, safepoint, request and donation of idle time asks the trigger (policy/trigger.h)
// what is due. If anything is, the world stops. A minor collection, or a major one in a single
// pause, runs the stages that the mode's plan lists (*_plan.cc). Any other major collection is a
// cycle (incremental_cycle.cc), and the program runs between its steps:
//
// 1. Begin. The barrier is widened, so that a store of any reference dirties a card. The roots that
//    have no barrier are greyed.
// 2. Mark, on helpers while the program runs (marking/concurrent_marker.h), and in steps if there
//    are none or they fall behind. Minor collections go on, and put each card that they clean in
//    the mod-union table. When the marker runs dry a step scans that table, then the handles and
//    suspended ranges. Weak edges whose targets are unmarked are set aside.
// 3. Final mark, in one pause. Everything young that no stack holds is promoted, and the cards, the
//    roots, the stacks and the waiting ephemerons are read again. If time runs out before the
//    marker is dry, it is back to 2.
// 4. End marking, in the same pause. What is unmarked is condemned, and the barrier is narrowed. If
//    an object with a finalizer has died, 2 and 3 are first done again to revive it (revival.h).
// 5. Clear, in steps: the weak slots whose targets are condemned, and then the release hooks.
//    Meanwhile a weak read checks its target.
// 6. Sweep, on a helper (janitor.h) or in steps. Blocks offer their holes or become free, and so do
//    large objects' pages.
// 7. Report to Sizing and the pacer, which set the next collection's trigger.
// 8. Compact, in steps, if the sweep has left more holes than the program will fill (compactor.h).
//    The barrier is wide again until the last block has moved.
// 9. Release, as in 6. Idle memory that the heap will not soon need goes back to the OS.
#include "collector/collector.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "collector/stages.h"
#include "platform/dcheck.h"

namespace tenure::internal {

Collector::Collector(const Parts& parts, bool logs)
    : heap_(parts),
      has_minors_(!parts.plan.minor_stages().empty()),
      ledger_(heap_, logs),
      compactor_(heap_),
      stop_the_world_(heap_, ledger_, compactor_),
      cycle_(heap_, ledger_, stop_the_world_, compactor_) {
  heap_.sizing.set_eden_cap(heap_.pacer.eden_cap());
  ledger_.SetGoals();
  heap_.plan.SizeNursery();
}

Pressure Collector::Measure(const Occasion& occasion) const {
  // Some allocations take the slow path every time, so it reads no more than it must.
  const bool is_routine = occasion.demand == Demand::kNone;
  std::optional<Duration> now;
  if (heap_.pacer.enabled() && (!is_routine || is_in_cycle())) now = heap_.clock.Now();
  const NativeOwners& owners = heap_.roots.native_owners();
  return {.occasion = occasion,
          .phase = cycle_.phase(),
          .has_helpers = cycle_.has_helpers(),
          .is_helped = cycle_.is_helped(),
          .has_minors = has_minors_,
          .is_nursery_cramped = !is_routine && heap_.plan.IsNurseryCramped(),
          .has_finalizers = heap_.roots.finalizers().watched_count() != 0 || owners.size() != 0,
          .has_new_finalizers = ledger_.has_new_finalizers(),
          .tenured_bytes = heap_.spaces.tenured_bytes() - heap_.spaces.large.young_bytes(),
          .young_large_bytes = heap_.spaces.large.young_bytes(),
          .bytes_since_minor = ledger_.bytes_since_minor(),
          .marked_bytes = heap_.spaces.concurrent_marker.marked_bytes(),
          .external_bytes = owners.external_bytes(),
          .young_external_bytes = owners.recent_external_bytes(),
          .age = ledger_.AgeAt(now),
          .now = now.value_or(Duration())};
}

bool Collector::IsDue(const Occasion& occasion) const {
  return static_cast<bool>(Decide(Measure(occasion), heap_.sizing, heap_.pacer));
}

void Collector::Run(const Occasion& occasion) {
  if (occasion.demand == Demand::kOutOfMemory && cycle_.phase() <= Phase::kMarking) {
    heap_.pacer.NoteFull(heap_.spaces.tenured_bytes() + occasion.request_bytes);
  }
  Pressure pressure = Measure(occasion);
  Spaces& spaces = heap_.spaces;
  spaces.tenured.prefaulter().Interrupt();
  cycle_.BeginPause();
  const Duration idle_until =
      pressure.now + std::clamp(occasion.idle_time, Duration(), Duration::max() - pressure.now);
  pressure.idle_until = idle_until;
  while (const Decision decision = Decide(pressure, heap_.sizing, heap_.pacer)) {
    Perform(decision);
    pressure = Measure(occasion);
    pressure.idle_until = idle_until;
    pressure.last = decision.action;
  }
  // It goes first, since marking may keep the only helper until the next pause.
  if (const BlockPool& blocks = spaces.old.blocks(); spaces.has_use_for_helpers())
    spaces.tenured.prefaulter().Resume(blocks.taken_end() * kBlockBytes,
                                       blocks.frontier() * kBlockBytes);
  cycle_.EndPause();
}

void Collector::Perform(const Decision& decision) {
  if (decision.cause == Cause::kNoRoom) heap_.spaces.old.SetInherited(false);
  const uint64_t majors = heap_.stats.major_collections;
  switch (decision.action) {
    case Action::kMinor:
      stop_the_world_.Minor(decision.cause);
      if (owed_ == Demand::kNurseryFull) owed_ = Demand::kNone;
      break;
    case Action::kBeginCycle:
      cycle_.Begin(decision.cause);
      break;
    case Action::kStep:
      cycle_.Step(decision.deadline, decision.hands_over);
      break;
    case Action::kFinishCycle:
      if (cycle_.phase() != Phase::kCompacting) ++heap_.stats.forced_completions;
      cycle_.Finish();
      break;
    case Action::kFull:
      cycle_.FinishWithoutCompacting();
      if (heap_.pacer.enabled() && decision.cause == Cause::kNoRoom)
        ++heap_.stats.forced_completions;
      stop_the_world_.Major(decision.cause);
      ++full_collections_;
      owed_ = Demand::kNone;
      break;
    case Action::kCompact:
      cycle_.FinishWithoutCompacting();  // One may have begun since the full collection.
      stop_the_world_.CompactForRoom();
      break;
    case Action::kNothing:
      break;
  }
  if (heap_.stats.major_collections != majors) scope_bytes_ /= 2;
}

void Collector::Defer(Demand demand) {
  if (!tenured_before_debt_) tenured_before_debt_ = heap_.spaces.tenured_bytes();
  owed_ = std::max(owed_, demand);
}

Occasion Collector::TakeDebt() {
  if (const std::optional<size_t> before = std::exchange(tenured_before_debt_, std::nullopt)) {
    scope_bytes_ = std::max(scope_bytes_, Excess(heap_.spaces.tenured_bytes(), *before));
  }
  return {.demand = std::exchange(owed_, Demand::kNone), .scope_bytes = scope_bytes_};
}

void Collector::SetLimit(size_t bytes) {
  TENURE_DCHECK(bytes >= heap_.spaces.budget.committed());
  heap_.spaces.budget.set_limit(bytes);
  heap_.sizing.set_heap_limit(bytes);
  ledger_.SetGoals();
}

}  // namespace tenure::internal
