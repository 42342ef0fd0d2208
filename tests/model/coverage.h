// What programs really did, so that a test can tell when they stop reaching something.
#ifndef TENURE_TESTS_MODEL_COVERAGE_H_
#define TENURE_TESTS_MODEL_COVERAGE_H_

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>

namespace tenure::model {

enum Event : uint8_t {
  kShared,
  kLongChain,
  kWideObject,
  kEmptyObject,
  kLargestSmallObject,
  kSmallestLargeObject,
  kAlignedObject,
  kDecoy,
  kOutsidePointer,
  kConstructorCollected,
  kReportedDead,
  kSuspendedCollection,
  kOutOfMemory,
  kRecovered,
  kClearedWeakEdge,
  kClearedBeforeRevival,
  kKeptUntilAfterRevival,
  kClearedEphemeron,
  kKeptByEphemeron,
  kRevived,
  kReleased,
  kRaisedLimit,
  kReachedOthersRoot,
  kMissedBarrier,
  kMissedNativeBarrier,
  kLoggedSlot,
  kStoredInRunningFiber,
  // Only in modes that mark in steps.
  kQuietCycle,
  kChangedHoles,
  kForcedCompletion,
  kReadBeforeClearing,
  kReleasedInSteps,
  kQueuedByCycle,
  kSuspendedWhileMarking,
  // Only in modes that move objects.
  kMoved,
  kSpilled,
  kMovedHashed,
  kMovedInnerPointer,
  kPinnedYoung,
  kLeftInPlace,
  // Only in `generational`.
  kPromoted,
  kOldToYoung,
  kLargeToYoung,
  kNativeToYoung,
  kBornOld,
  kCompacted,
  kCompactedInSteps,
  kCemented,
  kCementedDied,
  kLargeDiedYoung,
  // Only in programs that do not replay.
  kStoppedAtSafepoint,
  kHelpedInPause,
  kHelpedInStep,
  kStoredBesideMarker,
  kCopiedTogether,
  kScannedCardsTogether,
  kInterrupted,
  kEventCount,
};

inline constexpr Event kFirstIncrementalEvent = kQuietCycle;
inline constexpr Event kFirstMovingEvent = kMoved;
inline constexpr Event kFirstGenerationalEvent = kPromoted;
inline constexpr Event kFirstUnreplayableEvent = kStoppedAtSafepoint;

inline constexpr const char* kEventNames[] = {
    "shared or cyclic reference",
    "chain of 10,000",
    "object with 1,000 children",
    "empty object",
    "largest small object",
    "smallest large object",
    "16-aligned object",
    "immediate that looks like an address",
    "pointer outside the heap",
    "collection during a constructor",
    "object reported dead",
    "collection with a suspended range",
    "out of memory",
    "allocation after out of memory",
    "weak reference cleared",
    "weak reference cleared before revival",
    "weak edge kept for a finalizer",
    "ephemeron cleared",
    "object kept by an ephemeron alone",
    "revival by a finalizer",
    "release hook",
    "limit raised by the callback",
    "object reached through another thread's root",
    "missed barrier reported",
    "missed barrier of a native slot reported",
    "store with the barrier for one slot",
    "store into the running fiber",
    "cycle that had to be exact",
    "allocation in a later hole of a lease",
    "forced completion",
    "weak read of a slot that awaits clearing",
    "release hook in a later step",
    "finalizer queued by a step",
    "step of marking with a suspended range",
    "move",
    "spill in a NoCollectScope",
    "move of a hashed object",
    "move of an object that points into itself",
    "pin of a young object",
    "young object left in place",
    "promotion",
    "old-to-young store",
    "large-to-young store",
    "native-to-young store",
    "adaptive allocation in old space",
    "move of an old object",
    "move of an old object in a step",
    "cemented object",
    "death of a cemented object",
    "death of a large object in a minor collection",
    "collection with another mutator at a Safepoint",
    "helper thread in a full collection",
    "helper thread in a step",
    "store while helper threads have the marker",
    "helper thread in a minor collection",
    "slot on a card found by a helper thread",
    "collection by a thread that runs at the same time",
};
static_assert(std::size(kEventNames) == kEventCount);

// Of a major collection in steps.
enum class Phase : uint8_t { kIdle, kMarking, kClearing, kSweeping };

// What follows the name of something that happened in each.
inline constexpr const char* kPhaseSuffixes[] = {"", " while marking", " while clearing",
                                                 " while sweeping"};

struct Totals {
  void Add(const Totals& other) {
    programs += other.programs;
    operations += other.operations;
    collections += other.collections;
    objects_compared += other.objects_compared;
    for (const auto& [mode, counts] : other.covered) {
      for (const auto& [name, count] : counts) covered[mode][name] += count;
    }
  }

  uint64_t programs = 0;
  uint64_t operations = 0;   // Allocations, stores, changes to roots and explicit collections.
  uint64_t collections = 0;  // Calls that collected. A comparison follows each.
  uint64_t objects_compared = 0;

  // By the mode's name, and then by the name of an event, an operation or a feature of a plan.
  std::map<std::string, std::map<std::string, uint64_t>> covered;
};

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_COVERAGE_H_
