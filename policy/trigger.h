// The one decision of whether to collect, and what.
#ifndef TENURE_POLICY_TRIGGER_H_
#define TENURE_POLICY_TRIGGER_H_

#include <cstddef>
#include <cstdint>

#include "platform/clock.h"
#include "policy/pacer.h"
#include "policy/sizing.h"

namespace tenure::internal {

// Why the trigger is asked.
enum class Demand : uint8_t {
  kNone,  // A slow path or a safepoint, which can go on without a collection.
  kNurseryFull,
  kNoRoom,       // An allocation has failed, but could still take the nursery's memory.
  kOutOfMemory,  // It has tried that too.
  kFragmented,   // And a full collection has not helped.
  // The program's requests.
  kMinor,
  kMajor,
  kIncremental,
  kIdleTime,
  // Those of the `stress` option.
  kStressMinor,
  kStressMajor,
  kStressStep,
};

struct Occasion {
  Demand demand = Demand::kNone;
  size_t request_bytes = 0;  // About to be allocated in old and large space.
  size_t scope_bytes = 0;    // After a no-collect scope: how much the next may allocate there.
  Duration idle_time{};      // With kIdleTime.
};

// Of an incremental cycle.
enum class Phase : uint8_t { kIdle, kMarking, kClearing, kSweeping, kCompacting, kReleasing };

enum class Action : uint8_t {
  kNothing,
  kMinor,
  kBeginCycle,
  kStep,
  kFinishCycle,  // In this pause, because memory will not wait.
  kFull,         // Ends any cycle, and then collects everything in this pause.
  kCompact,      // As far as it can, straight after kFull.
};

// What the log gives as a collection's reason.
enum class Cause : uint8_t {
  kNurseryFull,
  kGrowth,  // Of old and large space.
  kNoRoom,  // The limit, or the OS, refuses memory.
  kStress,
  kRequest,
  kExternal,    // Objects own much more native memory.
  kFinalMark,   // Marking can end only when nothing is young but what is pinned.
  kCompaction,  // Nor can old objects move before.
  kIdleTime,
  kLargeObjects,  // Many are young.
  kCards,         // Many may be dirty, though eden is not in use.
  kAge,           // The last major collection was long ago.
};
const char* CauseName(Cause cause);

// All that may call for a collection.
struct Pressure {
  Occasion occasion = {};
  Action last = Action::kNothing;  // What has just been done on this occasion.
  Phase phase = Phase::kIdle;
  bool has_helpers = false;  // The cycle may leave work to them,
  bool is_helped = false;    // and they have some now.
  bool has_minors = true;
  bool is_nursery_cramped = false;  // The limit keeps it well below the size that is wanted.
  bool has_finalizers = false;      // Or release hooks.
  bool has_new_finalizers = false;  // More are registered than the last major collection left.
  size_t tenured_bytes = 0;         // In old and large space, dead or alive.
  size_t young_large_bytes = 0;     // Not counted in that.
  size_t bytes_since_minor = 0;     // Allocated.
  size_t marked_bytes = 0;          // By the cycle that is under way.
  size_t external_bytes = 0;
  size_t young_external_bytes = 0;  // Those added since the last collection.
  Age age = {};
  Duration now{};
  Duration idle_until{};  // With kIdleTime.
};

struct Decision {
  Action action = Action::kNothing;
  Cause cause = Cause::kGrowth;
  Duration deadline{};      // For a step. It does a little even if this has passed.
  bool hands_over = false;  // The step ends as soon as there is work for the helpers.

  explicit operator bool() const { return action != Action::kNothing; }
};

// Ask again after each action, until the answer is nothing.
Decision Decide(const Pressure& pressure, const Sizing& sizing, const Pacer& pacer);

}  // namespace tenure::internal

#endif  // TENURE_POLICY_TRIGGER_H_
