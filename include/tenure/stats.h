// What a heap has done so far. The `stats` option writes the same keys as JSON.
#ifndef TENURE_STATS_H_
#define TENURE_STATS_H_

#include <cstdint>

namespace tenure {

// Byte counts include each object's header and padding.
struct Stats {
  uint64_t minor_collections = 0;
  uint64_t major_collections = 0;  // Every collection of `semispace` and `marksweep` is major.

  uint64_t allocated_bytes = 0;
  uint64_t copied_bytes = 0;    // Includes promoted_bytes.
  uint64_t promoted_bytes = 0;  // Copied into old space.
  uint64_t marked_bytes = 0;
  // Kept by the last collection. Only a major one in a single pause leaves no garbage.
  uint64_t live_bytes = 0;

  uint64_t committed_bytes = 0;  // What heap_limit caps.
  uint64_t peak_committed_bytes = 0;
  uint64_t external_bytes = 0;  // Added and not yet released.

  uint64_t cards_scanned = 0;
  uint64_t roots_visited = 0;
  // Visits to weak edges and to objects that have a finalizer or a release hook.
  uint64_t weak_visits = 0;

  // A pause is any time for which the mutator is held up, lazy sweeping included.
  double pause_total_ms = 0;
  double pause_p99_ms = 0;
  double pause_max_ms = 0;
  double mark_total_ms = 0;  // The part of the pauses that was spent marking.

  uint64_t incremental_steps = 0;
  // Major collections that ignored `pause_target`, because memory ran out before they ended.
  uint64_t forced_completions = 0;
  uint64_t pauses_over_target = 0;  // For whatever reason, by the wall clock.
};

}  // namespace tenure

#endif  // TENURE_STATS_H_
