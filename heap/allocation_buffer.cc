#include "heap/allocation_buffer.h"

#include <algorithm>
#include <utility>

#include "platform/dcheck.h"

namespace tenure::internal {

namespace {

// Passing over fragments of eden wastes them, so a big object does not look far.
size_t MostSkippedBytes(size_t bytes) { return 2 * bytes; }

}  // namespace

Address AllocationBuffer::Open(Range window, size_t bytes) {
  TENURE_DCHECK(bytes <= window.bytes);
  top_ = window.begin + bytes;
  window_end_ = window.end();
  limit_ = is_checked_ ? 0 : window_end_;
  return window.begin;
}

Address AllocationBuffer::OpenYoung(size_t bytes, size_t chunk_bytes) {
  TENURE_DCHECK(room_.empty());
  Area& area = spaces_.nursery.allocation_area();
  Range room = std::exchange(spare_, {});
  Range window;
  if (!room.empty() && spare_flips_ == spaces_.nursery.flips()) {
    window = area.NextWindow(room, bytes, MostSkippedBytes(bytes));
  }
  if (window.empty()) {
    room = area.unused();
    window = area.NextWindow(room, bytes, MostSkippedBytes(bytes));
    is_obstructed_ = window.empty() && window.begin != room.end();
    if (is_obstructed_) {
      *At(room.begin) = GapHeader(window.begin - room.begin);
      area.FillTo(window.begin);
    }
    if (window.empty()) return 0;
    const size_t taken_bytes = std::min(room.end() - window.begin, std::max(bytes, chunk_bytes));
    area.FillTo(area.PastPinned(window.begin + taken_bytes));
    room = Range::Between(window.begin, area.used().end());
  }
  is_young_ = true;
  room_ = Range::Between(window.begin, room.end());
  return Open({window.begin, std::min(window.bytes, room_.bytes)}, bytes);
}

Address AllocationBuffer::NextWindow(size_t bytes) {
  // Another class of sizes has holes of its own.
  if (room_.empty() || (!is_young_ && SizeClassOf(bytes) != size_class_)) return 0;
  const Range rest = Range::Between(top_, room_.end());
  const Range window =
      is_young_ ? spaces_.nursery.allocation_area().NextWindow(rest, bytes, MostSkippedBytes(bytes))
                : lease_.Advance(top_, bytes);
  if (window.empty()) return 0;
  gap_bytes_ += window.begin - rest.begin;
  return Open(window, bytes);
}

Address AllocationBuffer::Bump(size_t bytes) {
  if (room_.empty() || top_ + bytes > window_end_) return NextWindow(bytes);
  return std::exchange(top_, top_ + bytes);
}

Address AllocationBuffer::OpenOld(Range run, size_t bytes, bool stays_open) {
  TENURE_DCHECK(room_.empty());
  lease_.Begin(spaces_.old, size_class_, run, stays_open);
  for (const Lease::Run& leased : lease_.runs()) spaces_.concurrent_marker.Hide(leased.range);
  is_young_ = false;
  room_ = Hull(run, lease_.runs().back().range);
  return Open(run, bytes);
}

void AllocationBuffer::DropTornTail() {
  if (room_.empty()) return;
  for (Address start = (is_young_ ? room_ : lease_.RunAt(top_)).begin; start < top_;) {
    const Object object = Object::StartingAt(start);
    const bool is_object = !object.is_forwarded() && spaces_.types.IsRegistered(object.type());
    const size_t bytes = is_object ? object.small_bytes() : GapBytesAt(start);
    if (bytes == 0 || bytes > top_ - start) top_ = start;
    start += bytes;
  }
}

void AllocationBuffer::Close() {
  if (room_.empty()) return;
  const size_t allocated_bytes = filled_bytes();
  stats_.allocated_bytes += allocated_bytes;
  const Range room = std::exchange(room_, {});
  const Range filled = Range::Between(room.begin, top_);
  top_ = limit_ = gap_bytes_ = 0;
  if (!is_young_) {
    for (const Lease::Run& run : lease_.End(spaces_.old, size_class_, filled.end()))
      spaces_.RecordYoungReferences(run.filled());
    if (sizing_.AfterAllocatingOld(allocated_bytes)) plan_.SizeNursery();
  } else if (Area& area = spaces_.nursery.allocation_area(); area.used().end() == room.end()) {
    area.FillTo(filled.end());
  } else if (filled.bytes != room.bytes) {
    spare_ = Range::Between(filled.end(), room.end());
    spare_flips_ = spaces_.nursery.flips();
    *At(spare_.begin) = GapHeader(spare_.bytes);
  }
}

}  // namespace tenure::internal
