// Orders the phases of a collection.
#ifndef TENURE_HEAP_COLLECTOR_H_
#define TENURE_HEAP_COLLECTOR_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "heap/checker.h"
#include "heap/policy.h"
#include "heap/provisioner.h"
#include "heap/spaces.h"
#include "inspect/pause_log.h"
#include "nursery/evacuator.h"
#include "roots/root_set.h"
#include "tenure/stats.h"

namespace tenure::internal {

enum class Cause {
  kNurseryFull,
  kGrowth,  // The non-moving spaces reached the policy's trigger.
  kNoRoom,  // The limit, or the OS, refused memory.
  kStress,
  kRequest,
  kPin,
  kExternal,  // Objects own much more native memory.
};

// No allocation buffer may be open during a collection. Afterwards the nursery has been resized.
class Collector {
 public:
  Collector(Spaces& spaces, RootSet& roots, Policy& policy, Provisioner& provisioner,
            Checker& checker, Stats& stats, bool logs)
      : spaces_(spaces),
        roots_(roots),
        policy_(policy),
        provisioner_(provisioner),
        checker_(checker),
        stats_(stats),
        logs_(logs) {}

  // Collects the whole heap instead if the mode has no minor collections, or a major one is due.
  void Minor(Cause cause);
  void Major(Cause cause);

  // Makes `copy`, in old space, take the place of the young object `original`. Fails if no
  // collection is possible.
  bool Replace(Object original, Object copy);

  bool UsesEden() const {
    return spaces_.nursery.eden().capacity() != 0 && !policy_.allocates_old();
  }

  // Whether enough has entered the non-moving spaces that a major collection may be worth its cost.
  bool IsMajorWorthwhile() const {
    return spaces_.tenured_bytes() >= tenured_after_major_ + policy_.room_bytes() / 4;
  }

  // True, once, when several collections in a row have been forced and have gained next to nothing.
  bool TakeFutility();

 private:
  Evacuator NewEvacuator();
  void Begin(const char* when);
  enum class Evacuation { kAgeing, kAgeingFullEden, kPromoting, kPromotingForMajor };
  void EvacuateNursery(Evacuation kind);
  void MarkAndSweep();
  void CopyAndMark();
  void Count(const EvacuationCounts& counts);
  void Log(const char* kind, Cause cause, PauseLog::Clock::time_point start,
           const Stats& before) const;

  Spaces& spaces_;
  RootSet& roots_;
  Policy& policy_;
  Provisioner& provisioner_;
  Checker& checker_;
  Stats& stats_;
  const bool logs_;
  std::optional<std::pair<Object, Object>> replacement_;
  size_t tenured_after_major_ = 0;
  uint64_t allocated_at_major_ = 0;
  int futile_majors_ = 0;
};

}  // namespace tenure::internal

#endif  // TENURE_HEAP_COLLECTOR_H_
