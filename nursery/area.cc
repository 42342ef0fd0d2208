#include "nursery/area.h"

namespace tenure::internal {

size_t Area::max_capacity() const { return slides_ ? lane_.bytes / 2 : lane_.bytes; }

bool Area::Resize(size_t capacity) {
  const size_t bytes = CostOf(capacity);
  if (bytes > committed_bytes_) {
    const Range added{begin_ + committed_bytes_, bytes - committed_bytes_};
    if (added.bytes > budget_->available() || !Pages::Commit(added)) return false;
    budget_->Charge(added.bytes);
    if (bytes >= kHugePageBytes && !slides_) {
      pages_.PreferHugePages({begin_, bytes});
      // A few small pages would keep a huge one from being mapped in their place.
      if (used_bytes_ == 0 && committed_bytes_ < kHugePageBytes) {
        pages_.Release({begin_, kHugePageBytes});
      }
    }
  } else {
    Pages::Decommit({begin_ + bytes, committed_bytes_ - bytes});
    budget_->Refund(committed_bytes_ - bytes);
  }
  committed_bytes_ = bytes;
  capacity_ = capacity;
  return true;
}

void Area::Empty() {
  const size_t used_bytes = CostOf(used_bytes_);
  used_bytes_ = 0;
  if (!slides_ || used_bytes == 0) return;

  const bool wraps = begin_ + used_bytes + max_capacity() > lane_.end();
  const size_t dropped_bytes = wraps ? committed_bytes_ : used_bytes;
  Pages::Decommit({begin_, dropped_bytes});
  budget_->Refund(dropped_bytes);
  committed_bytes_ -= dropped_bytes;
  begin_ = wraps ? lane_.begin : begin_ + used_bytes;
  if (!Resize(capacity_)) capacity_ = committed_bytes_;
}

}  // namespace tenure::internal
