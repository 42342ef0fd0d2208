// The memory in which one mutator allocates inline.
#ifndef TENURE_HEAP_ALLOCATION_BUFFER_H_
#define TENURE_HEAP_ALLOCATION_BUFFER_H_

#include <cstddef>
#include <cstdint>

#include "collector/plan.h"
#include "collector/spaces.h"
#include "oldgen/lease.h"
#include "platform/address.h"
#include "policy/sizing.h"
#include "tenure/internal/layout.h"
#include "tenure/stats.h"

namespace tenure::internal {

// While it is open, its space counts all of it as used.
class AllocationBuffer {
 public:
  // `top` and `limit` are what inline code reads.
  AllocationBuffer(Unaliased& top, Unaliased& limit, bool is_checked, Spaces& spaces,
                   Sizing& sizing, Plan& plan, Stats& stats)
      : top_(top),
        limit_(limit),
        is_checked_(is_checked),
        spaces_(spaces),
        sizing_(sizing),
        plan_(plan),
        stats_(stats) {}

  // These allocate `bytes` at the address that they return. It must be closed.
  // This one takes at most `chunk_bytes`, and returns 0 if the nursery is full or obstructed.
  Address OpenYoung(size_t bytes, size_t chunk_bytes);
  // Whether that has just failed because the object fits between no pinned ones nearby.
  bool is_obstructed() const { return is_obstructed_; }
  // `run` was claimed for size_class(). One that `stays_open` may take more.
  Address OpenOld(Range run, size_t bytes, bool stays_open);

  // Inline code is given a buffer one window at a time. This allocates at the start of the
  // next, or returns 0. It needs no lock.
  Address NextWindow(size_t bytes);

  // Allocates in the window, which inline code does not see in checking mode, or in the next, or
  // returns 0.
  Address Bump(size_t bytes);

  // Accounts for what was allocated inline, and sends the next allocation to the slow path.
  void Close();
  // For a thread that a fork has left behind, perhaps in the middle of an allocation.
  void DropTornTail();
  size_t filled_bytes() const { return top_ - room_.begin - gap_bytes_; }
  // Whether it has gone on from its first hole in old space.
  bool has_changed_holes() const { return !is_young_ && gap_bytes_ != 0; }
  // Of the last run in old space.
  SizeClass size_class() const { return size_class_; }
  void set_size_class(SizeClass size_class) { size_class_ = size_class; }

 private:
  Address Open(Range window, size_t bytes);

  Unaliased& top_;
  Unaliased& limit_;
  const bool is_checked_;
  Spaces& spaces_;
  Sizing& sizing_;
  Plan& plan_;
  Stats& stats_;
  Range room_;  // From the first window to the last.
  Address window_end_ = 0;
  size_t gap_bytes_ = 0;
  Range spare_;               // The rest of a young buffer that another mutator's follows.
  uint64_t spare_flips_ = 0;  // It lasts until the nursery is next emptied.
  bool is_young_ = false;
  bool is_obstructed_ = false;

  SizeClass size_class_ = kTinyClass;
  Lease lease_;
};

}  // namespace tenure::internal

#endif  // TENURE_HEAP_ALLOCATION_BUFFER_H_
