// How big the nursery should be, and how far the heap may grow before a major collection.
//
// It only does arithmetic on what it is told, so tests drive it with simulated programs.
#ifndef TENURE_POLICY_SIZING_H_
#define TENURE_POLICY_SIZING_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "platform/address.h"
#include "platform/clock.h"
#include "policy/copy_tuner.h"
#include "policy/eden_tuner.h"
#include "policy/nepotism.h"

namespace tenure::internal {

// What a major collection found.
struct MajorOutcome {
  size_t tenured_bytes = 0;      // Kept in old and large space.
  size_t young_bytes = 0;        // Kept in the nursery.
  size_t finalizable_bytes = 0;  // Of those two, what is kept only until finalizers have run.
  size_t root_bytes = 0;         // Read outside the heap: roots, and the slots of native buffers.
  size_t external_bytes = 0;
  // Of a cycle: its steps, the time since the last major collection, and what entered old and large
  // space in that time.
  Duration time{};
  Duration interval{};
  size_t entered_bytes = 0;
  bool was_helped = false;
  bool was_cycle = false;
  bool was_speculative = false;  // It ran because of its age, or because the program was idle.
  bool was_futile = false;       // It ran for lack of room, and gained next to nothing.
};

// How much has happened since the last major collection.
struct Age {
  uint64_t allocated_bytes = 0;
  Duration time{};  // Zero where the clock may decide nothing.
};

class Sizing {
 public:
  struct Rules {
    size_t heap_limit;
    bool is_limit_given = false;  // By the user, who has then offered that memory.
    std::optional<size_t> fixed_nursery = {};
    bool reserves_for_large = false;  // See large_reserve_bytes().
    bool reserves_to_compact = false;
    bool walks_heap = false;  // In each minor collection, as checking mode does.
  };

  explicit Sizing(const Rules& rules);

  size_t heap_limit() const { return rules_.heap_limit; }
  void set_heap_limit(size_t bytes) { rules_.heap_limit = bytes; }
  void set_eden_cap(size_t bytes) { eden_cap_ = bytes; }
  // How many mutators a collection has had to stop, its own included.
  void NoteMutators(size_t count);

  bool has_fixed_nursery() const { return rules_.fixed_nursery.has_value(); }
  size_t eden_bytes() const;
  bool allocates_old() const { return eden_.allocates_old(); }
  bool ages() const { return ageing_.ages(); }
  bool cures_nepotism() const { return nepotism_.is_curing(); }
  CopyTuner& copying() { return copying_; }
  // A minor collection is due when this much is in young large objects.
  size_t young_large_bytes() const;
  // Whether the survivors leave no room for `bytes` in a half of the size that is wanted.
  bool OverflowsHalf(size_t bytes) const { return last_.young_bytes + bytes > half_bytes(0); }
  // The size of a half in `semispace`, which already holds `used_bytes`.
  size_t half_bytes(size_t used_bytes) const;

  // What the last major collection left in old and large space, and under the limit.
  size_t kept_bytes() const { return last_.tenured_bytes; }
  size_t room_bytes() const {
    return Excess(heap_limit(), last_.tenured_bytes + last_.young_bytes);
  }
  // How much may enter those spaces before the next. That much idle memory is worth keeping.
  size_t growth_bytes() const { return growth_bytes_; }
  size_t major_trigger_bytes() const { return kept_bytes() + growth_bytes_; }
  // The same for the native memory that objects own.
  size_t external_allowance_bytes() const;
  size_t external_trigger_bytes() const {
    return external_base_bytes_ + external_allowance_bytes();
  }
  // Whether so much of the room is gone that a collection is better than a smaller nursery.
  bool IsMajorWorthwhile(size_t tenured_bytes) const {
    return tenured_bytes >= kept_bytes() + room_bytes() / 4;
  }
  // Whether it is time to look if `held_bytes` are still in use, though they have not grown.
  bool IsOld(Age age, size_t held_bytes, bool is_idle) const;
  // The budget that is kept for large objects until small ones have nowhere else to go.
  size_t large_reserve_bytes() const;
  size_t compaction_reserve_bytes() const;

  // For a collection of a full eden.
  void AfterMinor(const MinorOutcome& outcome);
  void AfterMajor(const MajorOutcome& outcome);
  // Returns true when it is time to try the nursery again.
  bool AfterAllocatingOld(size_t bytes) {
    return eden_.AfterAllocatingOld(bytes, max_eden_bytes());
  }
  // Native memory has been freed, `finalized_bytes` of it by finalizers, and this much is left.
  void AfterFreeingExternal(size_t finalized_bytes, size_t external_bytes);
  // True, once, when several collections in a row have been futile.
  bool TakeFutility();
  void ForgetFutility() { futile_majors_ = 0; }
  // Starts again from a small nursery.
  void Reset();

 private:
  size_t max_eden_bytes() const { return std::min(roomy_eden_bytes_, eden_cap_); }
  size_t BalancedGrowth() const;
  // What the next major collection is expected to read.
  size_t work_bytes() const { return live_bytes() + last_.root_bytes; }
  size_t live_bytes() const {
    return Excess(last_.tenured_bytes + last_.young_bytes, last_.finalizable_bytes);
  }

  Rules rules_;
  MajorOutcome last_;
  size_t growth_bytes_ = 0;
  size_t half_room_bytes_ = 0;
  size_t external_base_bytes_ = 0;  // Of those that the last major collection left.
  int futile_majors_ = 0;
  int needless_looks_ = 0;

  size_t eden_cap_ = kMaxEdenBytes;
  size_t roomy_eden_bytes_ = 0;
  size_t mutators_ = 1;
  int stops_with_fewer_mutators_ = 0;
  EdenTuner eden_;
  AgeingTuner ageing_;
  Nepotism nepotism_;
  CopyTuner copying_;
};

}  // namespace tenure::internal

#endif  // TENURE_POLICY_SIZING_H_
