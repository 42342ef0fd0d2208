// A stretch of the nursery that is filled from its beginning and emptied all at once.
//
// Filling passes over pinned objects. A gap covers each, so what is used can be walked from one
// header to the next. Every few KiB the start of an object is recorded, to walk from.
#ifndef TENURE_NURSERY_AREA_H_
#define TENURE_NURSERY_AREA_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "nursery/area_memory.h"
#include "platform/address.h"
#include "roots/pinned_objects.h"

namespace tenure::internal {

class Area {
 public:
  // Recording takes a call, and finding an object walks half of this on average.
  static constexpr size_t kStrideBytes = 16 * kKiB;

  // `starts` is reserved, with an entry for each stride of the memory's lane.
  Area(const AreaMemory& memory, const PinnedObjects& pinned, uint16_t* starts)
      : memory_(memory), pinned_(pinned), starts_(starts), used_{memory.begin(), 0} {}

  Range lane() const { return memory_.lane(); }
  Range used() const { return used_; }
  Range unused() const { return {used_.end(), Excess(memory_.begin() + capacity_, used_.end())}; }
  // The least capacity that keeps what is used.
  size_t filled_bytes() const {
    return used_.empty() ? 0 : std::min(used_.end() - memory_.begin(), capacity_);
  }
  size_t capacity() const { return capacity_; }
  size_t committed_bytes() const { return memory_.committed_bytes(); }
  size_t max_capacity() const { return memory_.max_bytes(); }
  size_t CostOf(size_t capacity) const { return memory_.WholePages(capacity); }
  // At most this much of the capacity is lost to pinned objects.
  size_t obstructed_bytes() const { return obstructed_bytes_; }
  // The capacity that leaves about `bytes` between them. It has few values, so it seldom changes.
  size_t CapacityFor(size_t bytes) const;

  // Where to put an object of `bytes` and those that follow it, in the free memory `room`. If that
  // is not at its beginning, a gap is written there. On failure the result is empty, and begins
  // where the search gave up, after passing over `most_skipped` free bytes, or else at the end.
  Range NextWindow(Range room, size_t bytes, size_t most_skipped = SIZE_MAX) const;
  // The first address from `address` on that is in no pinned object. Only there can a room end.
  Address PastPinned(Address address) const;
  void FillTo(Address top) { used_.bytes = top - used_.begin; }
  // Copies have passed over this much. It stays lost, even if what was pinned there has been let
  // go.
  void NoteGaps(size_t bytes) { gap_bytes_ = bytes; }
  bool has_gaps() const { return gap_bytes_ != 0; }

  // The start of an object or a gap that is before `address`, or else of the first.
  Address KnownStartBefore(Address address) const;

  // `capacity` is from filled_bytes() to max_capacity(). Fails if the budget or the OS refuses.
  [[nodiscard]] bool Resize(size_t capacity);
  // After the list of pinned objects has changed.
  void NotePinned();
  // A sliding area's capacity may fall, if the OS refuses it new pages.
  void Empty();
  // Gives back the memory of the unused part, which stays committed.
  void ReleaseUnused() { memory_.ReleaseFrom(used_.end()); }

 private:
  size_t StrideOf(Address address) const { return (address - lane().begin) / kStrideBytes; }

  size_t LastStride() const { return StrideOf(memory_.begin() + filled_bytes() - 1); }

  AreaMemory memory_;
  const PinnedObjects& pinned_;
  uint16_t* starts_;  // Each is 0, or one more than an offset into its stride.
  Address committed_starts_end_ = AddressOf(starts_);
  Range used_;
  size_t capacity_ = 0;
  size_t obstructed_bytes_ = 0;
  size_t gap_bytes_ = 0;
};

}  // namespace tenure::internal

#endif  // TENURE_NURSERY_AREA_H_
