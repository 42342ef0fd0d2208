#include "heap/collector.h"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "absl/strings/str_format.h"
#include "core/slots.h"
#include "heap/trace_result.h"
#include "oldgen/late_marker.h"

namespace tenure::internal {
namespace {

constexpr int kMaxFutileMajors = 3;

const char* CauseName(Cause cause) {
  constexpr const char* kNames[] = {"nursery full", "growth", "no room",        "stress",
                                    "requested",    "pin",    "external memory"};
  return kNames[static_cast<int>(cause)];
}

}  // namespace

void Collector::Minor(Cause cause) {
  if (spaces_.mode != Mode::kGenerational) {
    const bool is_cramped = cause == Cause::kNurseryFull && !policy_.has_fixed_nursery() &&
                            spaces_.nursery.survivors().capacity() < policy_.half_bytes(0);
    return Major(is_cramped ? Cause::kNoRoom : cause);
  }
  if (cause != Cause::kRequest && spaces_.tenured_bytes() > policy_.major_trigger_bytes()) {
    return Major(Cause::kGrowth);
  }

  Begin("before a minor collection");
  const auto start = PauseLog::Clock::now();
  const Stats before = stats_;
  EvacuateNursery(cause == Cause::kNurseryFull ? Evacuation::kAgeingFullEden : Evacuation::kAgeing);
  // Allocating old without barriers is safe only while there is no young object to point at.
  const bool is_covered = provisioner_.SizeNursery();
  if (spaces_.nursery.used_bytes() != 0 && (!is_covered || !UsesEden())) {
    EvacuateNursery(Evacuation::kPromoting);
    provisioner_.SizeNursery();
  }
  ++stats_.minor_collections;
  stats_.live_bytes = spaces_.tenured_bytes() + spaces_.nursery.used_bytes();
  Log("minor", cause, start, before);
  checker_.VerifyOrFail("after a minor collection");

  // Waiting until old space is full could leave no whole blocks, and so no nursery, for good.
  const size_t least_eden = std::min(policy_.eden_bytes(), policy_.room_bytes() / 16);
  if (cause != Cause::kRequest && spaces_.nursery.eden().capacity() < least_eden &&
      IsMajorWorthwhile()) {
    Major(Cause::kNoRoom);
  }
}

void Collector::Major(Cause cause) {
  Nursery& nursery = spaces_.nursery;
  // Only in checking mode can to-space have been lost, by an OS that refused it fresh pages.
  if (spaces_.mode == Mode::kSemispace && nursery.to_space().capacity() < nursery.used_bytes() &&
      !provisioner_.SizeNursery()) {
    return;
  }
  Begin("before a major collection");
  const auto start = PauseLog::Clock::now();
  const Stats before = stats_;
  const size_t held_bytes = spaces_.tenured_bytes() + nursery.used_bytes();

  if (spaces_.mode == Mode::kGenerational) EvacuateNursery(Evacuation::kPromotingForMajor);
  spaces_.marker.Begin();
  if (spaces_.mode == Mode::kSemispace) {
    CopyAndMark();
  } else {
    MarkAndSweep();
  }
  ++stats_.major_collections;
  stats_.marked_bytes += spaces_.marker.marked_bytes();
  stats_.live_bytes = spaces_.marker.marked_bytes() + nursery.used_bytes();
  tenured_after_major_ = spaces_.tenured_bytes();

  const size_t kept_bytes = tenured_after_major_ + nursery.used_bytes();
  const size_t gain_bytes =
      std::max<size_t>(held_bytes - kept_bytes, stats_.allocated_bytes - allocated_at_major_);
  const bool is_futile = cause == Cause::kNoRoom && gain_bytes < spaces_.budget.committed() / 64;
  futile_majors_ = is_futile ? futile_majors_ + 1 : 0;
  allocated_at_major_ = stats_.allocated_bytes;

  policy_.AfterMajor(kept_bytes, tenured_after_major_, roots_.native_owners().external_bytes());
  spaces_.budget.set_held_back(policy_.large_reserve_bytes());
  if (cause == Cause::kRequest) {
    policy_.Reset();
    provisioner_.ReleaseAll();
    provisioner_.SizeNursery();
  } else {
    provisioner_.SizeNursery();
    provisioner_.ReleaseIdle(policy_.major_trigger_bytes() - tenured_after_major_);
  }
  Log("major", cause, start, before);
  checker_.VerifyOrFail("after a major collection");
}

bool Collector::Replace(Object original, Object copy) {
  replacement_.emplace(original, copy);
  Minor(Cause::kPin);
  return !std::exchange(replacement_, std::nullopt).has_value();
}

void Collector::Begin(const char* when) {
  checker_.VerifyOrFail(when);
  // To the evacuator this is an object that it has already copied.
  if (replacement_) replacement_->first.ForwardTo(replacement_->second);
  replacement_.reset();
}

bool Collector::TakeFutility() {
  if (futile_majors_ < kMaxFutileMajors) return false;
  futile_majors_ = 0;
  return true;
}

Evacuator Collector::NewEvacuator() {
  return {spaces_.types,
          spaces_.encoding,
          spaces_.nursery,
          spaces_.old,
          spaces_.cards,
          spaces_.weak,
          spaces_.addresses.promotion_queue};
}

void Collector::EvacuateNursery(Evacuation kind) {
  const Checker::CallbackScope scope(checker_);
  Nursery& nursery = spaces_.nursery;
  Evacuator evacuator = NewEvacuator();
  evacuator.Minor(
      [&](Tracer& tracer) {
        roots_.TraceForMinor(tracer);
        if (kind == Evacuation::kPromotingForMajor) roots_.finalizers().TraceYoung(tracer);
      },
      spaces_.large,
      kind == Evacuation::kAgeing || (kind == Evacuation::kAgeingFullEden && policy_.ages()));
  stats_.weak_visits += roots_.Finish(spaces_.weak, evacuator, TraceResult(spaces_, false));
  const EvacuationCounts counts = evacuator.Finish();
  Count(counts);
  if (kind == Evacuation::kAgeingFullEden) {
    policy_.AfterMinor(
        {.eden_bytes = nursery.eden().used().bytes,
         .eden_survivor_bytes = counts.kept_young_bytes + counts.promoted_bytes - counts.aged_bytes,
         .aged_bytes = nursery.survivors().used().bytes,
         .aged_survivor_bytes = counts.aged_bytes});
  }
  nursery.Flip();
}

// The nursery is empty.
void Collector::MarkAndSweep() {
  const Checker::CallbackScope scope(checker_);
  VisitorTracer tracer(spaces_.marker);
  roots_.TraceAll(tracer);
  stats_.roots_visited += tracer.slots_visited();
  spaces_.marker.Step();
  LateMarker late(spaces_.marker, spaces_.encoding, spaces_.weak);
  stats_.weak_visits += roots_.Finish(spaces_.weak, late, TraceResult(spaces_, true));
  spaces_.marker.End();
  if (spaces_.rehearses_barriers) {
    spaces_.newborn.clear();
    spaces_.cards.TakeDirty([](std::span<const Range> /*dirty*/) {});
  }
}

void Collector::CopyAndMark() {
  const Checker::CallbackScope scope(checker_);
  Evacuator evacuator = NewEvacuator();
  evacuator.Semispace([&](Tracer& tracer) { roots_.TraceAll(tracer); }, spaces_.marker);
  stats_.weak_visits += roots_.Finish(spaces_.weak, evacuator, TraceResult(spaces_, true));
  Count(evacuator.Finish());
  spaces_.marker.End();
  spaces_.nursery.Flip();
}

void Collector::Count(const EvacuationCounts& counts) {
  stats_.copied_bytes += counts.kept_young_bytes + counts.promoted_bytes;
  stats_.promoted_bytes += counts.promoted_bytes;
  stats_.cards_scanned += counts.cards;
  stats_.roots_visited += counts.roots;
}

void Collector::Log(const char* kind, Cause cause, PauseLog::Clock::time_point start,
                    const Stats& before) const {
  if (!logs_) return;
  absl::FPrintF(
      stderr,
      "tenure: %s %d (%s): %.3f ms, allocated %d, copied %d, promoted %d, cards %d, live %d, "
      "committed %d, nursery %d\n",
      kind, stats_.minor_collections + stats_.major_collections, CauseName(cause),
      std::chrono::duration<double, std::milli>(PauseLog::Clock::now() - start).count(),
      stats_.allocated_bytes, stats_.copied_bytes - before.copied_bytes,
      stats_.promoted_bytes - before.promoted_bytes, stats_.cards_scanned - before.cards_scanned,
      stats_.live_bytes, spaces_.budget.committed(), spaces_.nursery.allocation_area().capacity());
}

}  // namespace tenure::internal
