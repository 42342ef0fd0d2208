// A major collection that is done in steps. collector.cc outlines it, and docs/design.md argues
// that it loses nothing.
#ifndef TENURE_COLLECTOR_INCREMENTAL_CYCLE_H_
#define TENURE_COLLECTOR_INCREMENTAL_CYCLE_H_

#include <cstddef>
#include <optional>

#include "collector/compactor.h"
#include "collector/janitor.h"
#include "collector/ledger.h"
#include "collector/parts.h"
#include "collector/revival.h"
#include "collector/slice.h"
#include "collector/stop_the_world.h"
#include "policy/trigger.h"

namespace tenure::internal {

class IncrementalCycle {
 public:
  IncrementalCycle(const Parts& heap, Ledger& ledger, StopTheWorld& stop_the_world,
                   Compactor& compactor)
      : heap_(heap),
        spaces_(heap.spaces),
        roots_(heap.roots),
        ledger_(ledger),
        stop_the_world_(stop_the_world),
        compactor_(compactor),
        revival_(heap),
        janitor_(spaces_.lock, spaces_.team.most_helpers, [this] { return Tidy(); }) {}

  Phase phase() const { return phase_; }
  // Gives a mutator the barrier and the weak reads of the present phase.
  void Install(MutatorState& state) const;

  // The world is stopped for these four. A step does some work however little time it has.
  void Begin(Cause cause);
  void Step(Duration deadline, bool hands_over = false);
  // These do the rest now.
  void Finish();
  void FinishWithoutCompacting();
  // Around all that a pause does, with a cycle or without. Helpers work between pauses.
  void BeginPause();
  void EndPause();
  // They then rest until the next pause ends. It needs the lock alone. A walk of the heap outside a
  // pause calls it, since they write to headers.
  void StopHelpers();
  bool has_helpers() const { return has_helpers_; }
  bool is_helped() const { return spaces_.concurrent_marker.is_busy() || janitor_.is_busy(); }

 private:
  // Each that takes a Slice returns true when its part is done.
  bool StepMarking(Slice slice, bool hands_over);
  // Does what a minor collection would for marking, when nothing is young but what is pinned.
  void GatherChanges();
  void TakeDirtyCards();
  // Done when nothing known is grey. The roots, and young objects, may still lead to more.
  bool Mark(Slice slice, bool hands_over);
  bool GreyMore(size_t quantum_bytes);
  void GreyRoots(bool is_final);
  void CountRoots(size_t slots);
  // The same from the roots. When it is done in one pause, marking is complete.
  bool FinalMark(Slice slice, bool hands_over);
  void EndMarking();
  // Weak slots, then release hooks.
  bool Clear(Slice slice);
  bool Sweep(Slice slice);
  void Report();
  bool Compact(Slice slice);
  void EndCompacting();
  void Release(Slice slice);
  // The janitor's step.
  bool Tidy();
  void SetPhase(Phase phase);

  const Parts& heap_;
  Spaces& spaces_;
  RootSet& roots_;
  Ledger& ledger_;
  StopTheWorld& stop_the_world_;
  Compactor& compactor_;
  Phase phase_ = Phase::kIdle;

  // Of the cycle that is under way.
  struct Progress {
    Cause cause = Cause::kGrowth;
    Stats stats_before = {};
    Duration time_in_steps{};
    std::optional<Duration> root_time = {};  // How long Begin took, until the program runs.
    bool awaits_pause = false;  // The last step was too late for a final mark or a move.
    bool may_compact = true;
    int final_marks = 0;
    MajorOutcome outcome = {};
  } progress_;
  bool has_helpers_ = false;
  Revival revival_;
  Janitor janitor_;
};

}  // namespace tenure::internal

#endif  // TENURE_COLLECTOR_INCREMENTAL_CYCLE_H_
