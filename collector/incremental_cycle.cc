#include "collector/incremental_cycle.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "collector/conservative_roots.h"
#include "collector/native_holders.h"
#include "collector/stages.h"
#include "collector/trace_result.h"
#include "core/slots.h"
#include "platform/dcheck.h"
#include "telemetry/mark_phase.h"

namespace tenure::internal {
namespace {

using After = TraceResult::After;

}  // namespace

void IncrementalCycle::Install(MutatorState& state) const {
  if (!state.checking) spaces_.cards.Install(state);
  state.weak_may_dangle = phase_ == Phase::kClearing;
}

void IncrementalCycle::SetPhase(Phase phase) {
  phase_ = phase;
  if (phase == Phase::kMarking || phase == Phase::kCompacting) {
    spaces_.cards.Widen(spaces_.marking_filter());
  } else {
    spaces_.cards.Narrow();
  }
  for (const MutatorRoots* mutator : roots_.mutators()) Install(mutator->state());
}

void IncrementalCycle::Begin(Cause cause) {
  TENURE_DCHECK(phase_ == Phase::kIdle || phase_ == Phase::kReleasing);
  TENURE_DCHECK(heap_.pacer.enabled());
  progress_ = {.cause = cause, .stats_before = heap_.stats};
  has_helpers_ = spaces_.has_use_for_helpers();
  spaces_.large.EndYouth(std::nullopt);
  heap_.checker.BeforeCollecting("before a major collection");
  const MarkPhase phase(heap_.timeline, heap_.stats);
  const Duration start = heap_.clock.Now();
  if (spaces_.nursery.fresh_bytes() == 0) GatherChanges();  // So that the passes get all they can.
  spaces_.marker.Begin(/*is_incremental=*/true);
  spaces_.mod_union.Open();
  SetPhase(Phase::kMarking);
  roots_.handles().BeginPass();
  roots_.ranges().BeginPass();
  roots_.finalizers().BeginPass();
  GreyRoots(/*is_final=*/false);
  progress_.root_time = heap_.clock.Now() - start;
  progress_.outcome.time = *progress_.root_time;
  heap_.pacer.BeginCycle(spaces_.tenured_bytes());
}

void IncrementalCycle::Step(Duration deadline, bool hands_over) {
  TENURE_DCHECK(phase_ != Phase::kIdle);
  const Slice slice{heap_.clock, deadline, heap_.pacer.quantum_bytes()};
  const Timeline::Phase step(heap_.timeline, "incremental step");
  const auto start = Clock::now();
  const Duration counted_start = heap_.clock.Now();
  ++heap_.stats.incremental_steps;
  bool goes_on = true;
  if (phase_ == Phase::kMarking) goes_on = StepMarking(slice, hands_over) && !slice.Spend(0);
  if (goes_on && phase_ == Phase::kClearing) goes_on = Clear(slice);
  bool has_swept = false;
  if (goes_on && phase_ == Phase::kSweeping) {
    const Timeline::Phase phase(heap_.timeline, "sweep");
    spaces_.nursery.Sweep();
    const Duration end = std::min(deadline, heap_.clock.Now() + heap_.pacer.time_to_keep_work());
    has_swept = Sweep({heap_.clock, hands_over ? end : deadline, slice.quantum_bytes});
  }
  const bool has_compacted = phase_ == Phase::kCompacting && Compact(slice);
  progress_.time_in_steps += Clock::now() - start;
  progress_.outcome.time += heap_.clock.Now() - counted_start;
  if (has_swept) Report();
  if (has_compacted) EndCompacting();
  if (phase_ != Phase::kReleasing) return;
  const Timeline::Phase phase(heap_.timeline, "release memory");
  Release({heap_.clock, hands_over ? Duration() : deadline, slice.quantum_bytes});
}

void IncrementalCycle::StopHelpers() {
  spaces_.concurrent_marker.Suspend();
  janitor_.Suspend();
}

void IncrementalCycle::BeginPause() {
  StopHelpers();
  spaces_.concurrent_marker.TakeOver();
}

void IncrementalCycle::EndPause() {
  progress_.root_time.reset();
  if (!has_helpers_) return;
  if (phase_ == Phase::kMarking && !roots_.finalizers().is_judging())
    spaces_.concurrent_marker.Resume();
  const bool is_sweeping = spaces_.old.is_sweeping() || spaces_.large.is_sweeping();
  if (phase_ == Phase::kReleasing || (phase_ == Phase::kSweeping && is_sweeping)) janitor_.Resume();
}

bool IncrementalCycle::Tidy() {
  const Slice quantum{heap_.clock, {}, heap_.pacer.quantum_bytes()};
  if (phase_ == Phase::kSweeping) return !Sweep(quantum);
  Release(quantum);
  return phase_ == Phase::kReleasing;
}

void IncrementalCycle::Finish() {
  while (phase_ != Phase::kIdle) Step(Duration::max());
}

void IncrementalCycle::FinishWithoutCompacting() {
  progress_.may_compact = false;
  if (phase_ == Phase::kCompacting) EndCompacting();
  Finish();
}

bool IncrementalCycle::StepMarking(Slice slice, bool hands_over) {
  TENURE_DCHECK(spaces_.mod_union.is_open());
  const bool has_young = spaces_.nursery.fresh_bytes() != 0;
  // The cards of pinned objects come back each time, so a short step might never get past them.
  const bool gathers_first = !has_young && spaces_.mod_union.empty();
  if (gathers_first) GatherChanges();
  if (!revival_.Judge(slice)) return false;
  if (!std::exchange(progress_.awaits_pause, false)) {
    const MarkPhase phase(heap_.timeline, heap_.stats);
    if (!Mark(slice, hands_over)) return false;
    progress_.awaits_pause = !heap_.pacer.HasTimeForFinalMark(slice.end - heap_.clock.Now(),
                                                              has_young, progress_.root_time);
    if (progress_.awaits_pause) return false;
  }
  if (has_young) stop_the_world_.Minor(Cause::kFinalMark);
  if (!has_young && !gathers_first) GatherChanges();
  slice.end =
      std::max(slice.end, heap_.clock.Now() + heap_.pacer.TimeForFinalMark(progress_.final_marks));
  // The first finds all that only the roots and the young objects have held since the cycle began.
  const bool is_done = FinalMark(slice, hands_over && progress_.final_marks == 0);
  ++progress_.final_marks;
  if (!is_done) return false;
  if (!revival_.has_begun()) {
    revival_.Begin();
    if (!revival_.Judge(slice) || (revival_.has_found_any() && !FinalMark(slice, hands_over)))
      return false;
  }
  EndMarking();
  return true;
}

void IncrementalCycle::TakeDirtyCards() {
  heap_.checker.CheckBarriers("before a step of a major collection");
  const Checker::CallbackScope scope(heap_.checker);
  spaces_.slot_log.ReplaceByCards();
  heap_.stats.cards_scanned += spaces_.cards.TakeDirty([&](std::span<const Range> batch) {
    spaces_.NoteCleaned(batch);
    IndexOwnersOn(spaces_, batch);
  });
}

void IncrementalCycle::GatherChanges() {
  TENURE_DCHECK(spaces_.nursery.fresh_bytes() == 0);
  // The cards that lead to a pinned object have to stay dirty.
  if (spaces_.nursery.used_bytes() != 0) return stop_the_world_.Minor(Cause::kFinalMark);
  TakeDirtyCards();
  GreySettlingRoots(spaces_, roots_);
  roots_.Settle(TraceResult(spaces_, After::kMinor));
}

bool IncrementalCycle::Mark(Slice slice, bool hands_over) {
  const Checker::CallbackScope scope(heap_.checker);
  spaces_.marker.RefreshExtents();
  size_t unshared_bytes = 0;
  while (true) {
    size_t work_bytes = kCallbackBytes;
    if (hands_over && !spaces_.mod_union.empty() && !spaces_.marker.is_crowded()) {
      spaces_.mod_union.Scan(slice.quantum_bytes);
      if (spaces_.mod_union.empty()) continue;
      work_bytes += slice.quantum_bytes;
    } else if (!spaces_.marker.Step(slice.quantum_bytes)) {
      work_bytes += slice.quantum_bytes;
      unshared_bytes += slice.quantum_bytes;
    } else if (!spaces_.mod_union.empty()) {
      // Late, so that a card which is dirtied again and again is scanned once.
      spaces_.mod_union.Scan(slice.quantum_bytes);
      work_bytes += slice.quantum_bytes;
      // The shortest step has to be able to end, though the program dirties a card before each.
      if (spaces_.mod_union.empty() && spaces_.marker.Step(slice.quantum_bytes) &&
          !GreyMore(slice.quantum_bytes)) {
        return true;
      }
    } else if (!GreyMore(slice.quantum_bytes)) {
      return true;
    }
    if (unshared_bytes >= ParallelMarker::kLeastSharedBytes) {
      const ConcurrentMarker& helpers = spaces_.concurrent_marker;
      if (hands_over && helpers.has_work() && !helpers.has_starved()) return false;
      spaces_.parallel_marker.Share([&](size_t bytes) { return slice.Spend(bytes); });
      unshared_bytes = 0;
    }
    if (slice.Spend(work_bytes)) return false;
  }
}

// For a marker that has run dry. Returns false if there is nothing left to look at.
bool IncrementalCycle::GreyMore(size_t quantum_bytes) {
  Marker& marker = spaces_.marker;
  DeferredWeak& deferred = marker.deferred();
  VisitorTracer tracer(marker);
  if (roots_.handles().is_passing()) {
    roots_.handles().TraceNext(tracer, quantum_bytes / kWordBytes);
  } else if (roots_.ranges().is_passing()) {
    roots_.ranges().TraceNext(tracer, quantum_bytes / kWordBytes);
  } else if (roots_.finalizers().is_passing()) {
    roots_.finalizers().TraceNext(tracer, quantum_bytes / kCacheLineBytes);
  } else if (deferred.has_unrevisited()) {
    marker.Retrace(deferred.TakeUnrevisited());
  } else {
    if (!deferred.needs_waiting()) return false;
    deferred.BeginWaiting();
  }
  CountRoots(tracer.slots_visited());
  return true;
}

// Before the final mark, the survivors may yet die, and would only keep garbage.
void IncrementalCycle::GreyRoots(bool is_final) {
  const Checker::CallbackScope scope(heap_.checker);
  VisitorTracer tracer(spaces_.marker);
  is_final ? TraceFinalRoots(heap_, tracer) : TraceUnbarrieredRoots(heap_, tracer);
  revival_.TraceUnjudged(tracer);
  const size_t words = TraceHeld(spaces_, roots_, tracer);
  heap_.stats.roots_visited += tracer.slots_visited() + words;
  // Sizing is told of one reading, so that final marks which fail do not grow the heap.
  if (progress_.outcome.root_bytes == 0)
    progress_.outcome.root_bytes += (tracer.slots_visited() + words) * kWordBytes;
}

void IncrementalCycle::CountRoots(size_t slots) {
  heap_.stats.roots_visited += slots;
  progress_.outcome.root_bytes += slots * kWordBytes;
}

bool IncrementalCycle::FinalMark(Slice slice, bool hands_over) {
  TENURE_DCHECK(spaces_.nursery.eden().used().empty());
  const MarkPhase phase(heap_.timeline, heap_.stats);
  const Checker::CallbackScope scope(heap_.checker);
  DeferredWeak& deferred = spaces_.marker.deferred();
  // The roots' own ephemerons wait only if they are seen after waiting has begun.
  for (bool was_waiting = !deferred.is_waiting(); was_waiting != deferred.is_waiting();) {
    was_waiting = deferred.is_waiting();
    spaces_.marker.RefreshExtents();
    GreyRoots(/*is_final=*/true);
    deferred.RevisitEphemerons([&](Object owner) { spaces_.marker.Retrace(owner); });
    if (!Mark(slice, hands_over)) return false;
  }
  return true;
}

void IncrementalCycle::EndMarking() {
  TENURE_DCHECK(spaces_.marker.is_dry() && spaces_.mod_union.empty());
  TENURE_DCHECK(!roots_.handles().is_passing() && !roots_.ranges().is_passing());
  const Timeline::Phase phase(heap_.timeline, "end of marking");
  const bool has_overflowed = spaces_.marker.deferred().has_overflowed();
  // The verifier would take a weak edge that is not listed for a missed barrier.
  heap_.checker.CheckStructure("at the end of marking", has_overflowed ? nullptr : &spaces_.marker);
  const Checker::CallbackScope scope(heap_.checker);
  const size_t bytes_before = spaces_.tenured_bytes();
  const auto [has_cleared, revived_bytes] = revival_.End([&] { GreyRoots(/*is_final=*/true); });
  progress_.outcome.finalizable_bytes = revived_bytes;
  progress_.outcome.entered_bytes = Excess(bytes_before, heap_.sizing.kept_bytes());
  spaces_.EndMarking(/*sweeps_at_once=*/false);
  spaces_.mod_union.Close();
  heap_.pacer.EndMarking(bytes_before, spaces_.tenured_bytes(), spaces_.marker.marked_bytes());
  SetPhase(has_cleared ? Phase::kSweeping : Phase::kClearing);
  // What is condemned may be overwritten from now on, so the checker must forget it.
  if (BarrierChecker* barriers = heap_.checker.barriers()) barriers->ForgetCondemned();
  if (has_cleared) return;
  revival_.ClearRoots();
  roots_.native_owners().BeginReleasing(TraceResult(spaces_, After::kCondemning));
  roots_.RunAfterTraceCallbacks(TraceResult(spaces_, After::kCondemning));
}

bool IncrementalCycle::Clear(Slice slice) {
  TENURE_DCHECK(!spaces_.mod_union.is_open());
  const Timeline::Phase phase(heap_.timeline, "weak references and finalizers");
  const Checker::CallbackScope scope(heap_.checker);
  if (!revival_.ClearOwners(slice)) return false;
  while (roots_.native_owners().is_releasing()) {
    ++heap_.stats.weak_visits;
    roots_.native_owners().ReleaseNextIf(
        [&](Address reference) { return spaces_.IsCondemned(reference); });
    if (slice.Spend(kCallbackBytes)) return false;
  }
  SetPhase(Phase::kSweeping);
  return true;
}

bool IncrementalCycle::Sweep(Slice slice) {
  TENURE_DCHECK(!spaces_.marker.deferred().has_owners() && !roots_.native_owners().is_releasing());
  constexpr size_t kItemBytes = kKiB;  // A block's bitmap, or a large object's cache misses.
  while (spaces_.old.is_sweeping() || spaces_.large.is_sweeping()) {
    for (size_t bytes = 0; bytes < slice.quantum_bytes; bytes += kItemBytes) {
      if (spaces_.old.is_sweeping()) spaces_.old.SweepNext();
      if (spaces_.large.is_sweeping()) spaces_.large.SweepNext();
    }
    if (!slice.Spend(slice.quantum_bytes)) continue;
    heap_.plan.SizeNursery();  // The blocks that are free so far may let it grow again.
    return false;
  }
  return true;
}

void IncrementalCycle::Report() {
  SetPhase(Phase::kReleasing);
  // What has been allocated since marking ended is growth. It may well be garbage already.
  progress_.outcome.tenured_bytes = spaces_.marker.marked_bytes();
  progress_.outcome.was_cycle = true;
  progress_.outcome.was_helped = has_helpers_;
  ledger_.CountMajor(progress_.outcome, progress_.cause);
  heap_.plan.SizeNursery();
  ledger_.Log("major", progress_.cause, progress_.time_in_steps, progress_.stats_before);
  heap_.checker.CheckBarriers("at the end of a major collection");
  heap_.checker.AfterCollecting("after a major collection");
  if (!progress_.may_compact || !compactor_.Begin()) return;
  SetPhase(Phase::kCompacting);
  progress_ = {.cause = progress_.cause, .stats_before = heap_.stats};
  heap_.pacer.BeginCycle(spaces_.tenured_bytes());
}

bool IncrementalCycle::Compact(Slice slice) {
  const Timeline::Phase phase(heap_.timeline, "compact");
  const bool has_young = spaces_.nursery.fresh_bytes() != 0;
  if (!has_young) {
    spaces_.nursery.used_bytes() == 0 ? TakeDirtyCards()
                                      : stop_the_world_.Minor(Cause::kCompaction);
  }
  // With no deadline, there is no need to remember anything.
  if (slice.end == Duration::max() || compactor_.is_outrun()) {
    if (has_young) stop_the_world_.Minor(Cause::kCompaction);
    compactor_.End();
    compactor_.CompactNow(Effort::kRoutine);
    heap_.plan.SizeNursery();
    heap_.checker.AfterCollecting("after a compaction");
    return true;
  }
  if (!std::exchange(progress_.awaits_pause, false)) {
    if (!compactor_.Remember(slice)) return false;
    if (compactor_.is_done()) return true;
    progress_.awaits_pause =
        !heap_.pacer.HasTimeForFinalMark(slice.end - heap_.clock.Now(), has_young, std::nullopt);
    if (progress_.awaits_pause) return false;
  }
  if (has_young) stop_the_world_.Minor(Cause::kCompaction);
  heap_.checker.CheckStructure("before a compaction");
  compactor_.MoveSome(slice);
  heap_.plan.SizeNursery();  // The copies may have taken its reserve.
  heap_.checker.AfterCollecting("after a compaction");
  return compactor_.is_done();
}

void IncrementalCycle::EndCompacting() {
  compactor_.End();
  SetPhase(Phase::kReleasing);
  ledger_.Log("compaction", progress_.cause, progress_.time_in_steps, progress_.stats_before);
}

void IncrementalCycle::Release(Slice slice) {
  // The OS frees this in some 50 microseconds, which is eight times as fast as marking.
  constexpr size_t kQuantumBytes = 512 * kKiB;
  while (roots_.ShrinkLists(kQuantumBytes)) {
    if (slice.Spend(kQuantumBytes / 8)) return;
  }
  Provisioner& provisioner = heap_.plan.provisioner();
  // The heap will grow until the next cycle begins, and again while that marks.
  const size_t growth_bytes = heap_.sizing.growth_bytes();
  const size_t kept_bytes = growth_bytes + std::min(heap_.pacer.grown_bytes(), growth_bytes / 2);
  for (size_t bytes = provisioner.idle_bytes(); bytes > kept_bytes;) {
    bytes = std::max(kept_bytes, Excess(bytes, kQuantumBytes));
    provisioner.ReleaseIdle(bytes);
    if (slice.Spend(kQuantumBytes / 8) && bytes > kept_bytes) return;
  }
  phase_ = Phase::kIdle;
}

}  // namespace tenure::internal
