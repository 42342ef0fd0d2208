#include "collector/stages.h"

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "collector/conservative_roots.h"
#include "collector/native_holders.h"
#include "core/slots.h"
#include "oldgen/walk.h"
#include "platform/dcheck.h"
#include "telemetry/mark_phase.h"

namespace tenure::internal {

void RetraceReached(Spaces& spaces, Range copies, Tracer& tracer) {
  const auto retrace = [&](Object object) {
    const TypeSpec& spec = spaces.types.spec(object.type());
    if (spec.trace != nullptr && spaces.marker.IsLive(object.reference())) {
      CallTrace(spec.trace, object.payload(), tracer, spec.trace_context);
    }
  };
  ForEachTenuredObject(spaces.old, spaces.large, retrace);
  ForEachObjectPackedIn(copies, retrace);
  spaces.pinned.ForEachStaying(retrace);
}

void GreySettlingRoots(Spaces& spaces, RootSet& roots) {
  if (!spaces.mod_union.is_open()) return;
  spaces.marker.RefreshExtents();
  VisitorTracer tracer(spaces.marker);
  roots.TraceSettling(tracer);
}

void Stages::Run(std::span<const Stage> stages) {
  const Checker::CallbackScope scope(heap_.checker);
  for (const Stage& stage : stages) {
    std::optional<Timeline::Phase> phase;
    if (stage.name != nullptr) phase.emplace(heap_.timeline, stage.name);
    (this->*stage.run)();
  }
  TENURE_DCHECK(trace_ == nullptr && !evacuator_ && !semispace_trace_);
}

void Stages::Evacuate() {
  EvacuateFrom([&](Tracer& tracer) { heap_.roots.TraceForMinor(tracer); });
}

void Stages::EmptyNursery() {
  TENURE_DCHECK(survivors_ == Survivors::kArePromoted);
  EvacuateFrom([&](Tracer& tracer) {
    heap_.roots.TraceForMinor(tracer);
    heap_.roots.finalizers().TraceYoung(tracer);
  });
}

void Stages::EvacuateFrom(absl::FunctionRef<void(Tracer&)> roots) {
  TENURE_DCHECK(trace_ == nullptr);
  Spaces& spaces = heap_.spaces;
  WakeNativeHolders(spaces, heap_.roots);
  const bool has_room =
      spaces.old.free_blocks() >= OldSpace::ReserveBlocksFor(spaces.nursery.used_bytes());
  stack_words_ = PinYoung(spaces, heap_.roots, has_room);
  const bool is_tuned = survivors_ == Survivors::kAsTuned;
  const bool ages = is_tuned ? heap_.sizing.ages() : survivors_ != Survivors::kArePromoted;
  trace_ = &evacuator_.emplace(spaces.types, spaces.encoding, spaces.nursery, spaces.old,
                               spaces.large, spaces.cards, spaces.native_stores, spaces.weak,
                               spaces.addresses.promotion_queue, ages);
  const Team& team = spaces.team;
  CopyTuner& tuner = heap_.sizing.copying();
  // A compaction lists the cards of each run as it is filled, which only one thread can do.
  const bool may_share = team.joins_pauses && !spaces.is_compacting && spaces.has_use_for_helpers();
  const bool shares = may_share && (team.helpers_go_first || (is_tuned && tuner.shares()));
  const bool has_helpers = shares && spaces.parallel_scan.Prepare();
  const auto start = Clock::now();

  evacuator_->ScanRoots([&](Tracer& tracer) {
    roots(tracer);
    TraceHeldLarge(spaces, heap_.roots, tracer);
  });
  if (survivors_ == Survivors::kRootsAge || (ages && heap_.sizing.cures_nepotism()))
    evacuator_->KeepOnlyRootsYoung();
  const auto on_cleaned = [&](std::span<const Range> batch) { spaces.NoteCleaned(batch); };
  evacuator_->ScanLog(spaces.slot_log, on_cleaned);
  has_helpers ? evacuator_->ScanCards(on_cleaned, spaces.parallel_scan)
              : evacuator_->ScanCards(on_cleaned);
  if (may_share && is_tuned)
    tuner.AfterMinor(evacuator_->work_bytes(), Clock::now() - start, shares);
  ChargeForUnsettledRoots(spaces, heap_.roots);
  GreySettlingRoots(spaces, heap_.roots);
}

void Stages::Mark() {
  Spaces& spaces = heap_.spaces;
  TENURE_DCHECK(trace_ == nullptr && spaces.nursery.fresh_bytes() == 0);
  const MarkPhase phase(heap_.timeline, heap_.stats);
  spaces.marker.Begin(/*is_incremental=*/false);
  VisitorTracer tracer(spaces.marker);
  heap_.roots.TraceAll(tracer);
  TracePinnedFields(spaces, tracer);
  CountRoots(TraceHeld(spaces, heap_.roots, tracer));
  CountRoots(tracer.slots_visited());
  spaces.parallel_marker.MarkAll();
  trace_ = &late_marker_.emplace(spaces.marker, spaces.encoding, spaces.weak);
}

void Stages::CopyAndMark() {
  TENURE_DCHECK(trace_ == nullptr);
  heap_.spaces.marker.Begin(/*is_incremental=*/false);
  CountRoots(PinYoung(heap_.spaces, heap_.roots, /*has_room=*/true));
  trace_ = &semispace_trace_.emplace(heap_.spaces);
  CountRoots(semispace_trace_->ScanRoots([&](Tracer& tracer) {
    heap_.roots.TraceAll(tracer);
    TraceHeld(heap_.spaces, heap_.roots, tracer);
  }));
}

void Stages::CountRoots(size_t slots) {
  heap_.stats.roots_visited += slots;
  outcome_.root_bytes += slots * kWordBytes;
}

void Stages::SettleWeak() {
  TENURE_DCHECK(trace_ != nullptr);
  using After = TraceResult::After;
  const RootSet::Settled settled = heap_.roots.Finish(
      heap_.spaces.weak, *std::exchange(trace_, nullptr),
      TraceResult(heap_.spaces, evacuator_ ? After::kMinor : After::kMarking), [&](Tracer& tracer) {
        RetraceReached(heap_.spaces, semispace_trace_ ? semispace_trace_->copies() : Range{},
                       tracer);
      });
  heap_.stats.weak_visits += settled.visits;
  outcome_.finalizable_bytes = settled.revived_bytes;
}

void Stages::Flip() {
  TENURE_DCHECK(trace_ == nullptr && evacuator_.has_value() != semispace_trace_.has_value());
  if (BarrierChecker* barriers = heap_.checker.barriers()) barriers->NoteEvacuated();
  if (evacuator_) {
    CountEvacuation();
    heap_.spaces.large.EndYouth(
        [&](Object dead) { heap_.spaces.native_stores.owners().Remove(dead.start()); });
  } else {
    outcome_.young_bytes = semispace_trace_->Finish();
    heap_.stats.copied_bytes += outcome_.young_bytes;
  }
  evacuator_.reset();
  semispace_trace_.reset();
  heap_.spaces.nursery.Flip();
  outcome_.young_bytes += heap_.spaces.pinned.young_bytes();
}

void Stages::CountEvacuation() {
  const EvacuationCounts counts = evacuator_->Finish();
  heap_.stats.copied_bytes += counts.kept_young_bytes + counts.promoted_bytes;
  heap_.stats.promoted_bytes += counts.promoted_bytes;
  heap_.stats.cards_scanned += counts.cards;
  heap_.stats.roots_visited += counts.roots + stack_words_;
  if (survivors_ != Survivors::kAsTuned) return;
  const Nursery& nursery = heap_.spaces.nursery;
  const Pacer::PauseTimes times = heap_.pacer.TimesAt(heap_.clock.Now());
  heap_.sizing.AfterMinor({.eden_bytes = nursery.eden().used().bytes,
                           .eden_survivor_bytes = counts.kept_young_bytes + counts.promoted_bytes -
                                                  counts.aged_bytes +
                                                  nursery.pinned().added_bytes(),
                           .aged_bytes = nursery.survivors().used().bytes,
                           .aged_survivor_bytes = counts.aged_bytes,
                           .roots = counts.roots,
                           .stack_words = stack_words_,
                           .pinned_objects = nursery.pinned().all().size(),
                           .cards = counts.cards,
                           .native_slots = counts.native_slots,
                           .starves_program = heap_.pacer.is_in_debt(),
                           .time = times.pause,
                           .interval = times.since_minor});
}

void Stages::Sweep() {
  TENURE_DCHECK(trace_ == nullptr);
  Spaces& spaces = heap_.spaces;
  spaces.EndMarking(/*sweeps_at_once=*/true);
  outcome_.tenured_bytes = spaces.tenured_bytes();
}

}  // namespace tenure::internal
