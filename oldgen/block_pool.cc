#include "oldgen/block_pool.h"

#include <algorithm>

#include "platform/dcheck.h"

namespace tenure::internal {

bool BlockPool::EnsureFree(size_t count) {
  while (free_count_ < count) {
    while (first_released_ < frontier_ && state(first_released_) != BlockState::kReleased) {
      ++first_released_;
    }
    const bool is_new = first_released_ == frontier_;
    const size_t cost = is_new ? kBlockCostBytes : kBlockBytes;
    if (cost > budget_.available_to_small()) return false;
    if (is_new) {
      if (!range_.Extend(kOldEnd, (frontier_ + 1) * kBlockBytes)) return false;
      ++frontier_;
    }
    budget_.Charge(cost);
    AddFree(first_released_);
  }
  return true;
}

size_t BlockPool::Take() {
  TENURE_DCHECK(free_count_ != 0);
  while (state(first_free_) != BlockState::kFree) ++first_free_;
  infos_[first_free_].state = BlockState::kFilling;
  --free_count_;
  ++in_use_count_;
  taken_end_ = std::max(taken_end_, first_free_ + 1);
  return first_free_;
}

void BlockPool::SetFree(size_t block) {
  TENURE_DCHECK(InUse(block));
  --in_use_count_;
  AddFree(block);
}

void BlockPool::AddFree(size_t block) {
  infos_[block] = {.state = BlockState::kFree};
  ++free_count_;
  first_free_ = std::min(first_free_, block);
  free_end_ = std::max(free_end_, block + 1);
}

// A page of a bitmap serves several blocks, so it can go only along with its released neighbours.
void BlockPool::ReleaseInterior(size_t begin, size_t end) {
  const size_t group = range_.pages().page_bytes() * 64 / kBlockBytes;
  while (begin % group != 0 && state(begin - 1) == BlockState::kReleased) --begin;
  while (end % group != 0 && end < frontier_ && state(end) == BlockState::kReleased) ++end;
  range_.Release(kOldEnd, begin * kBlockBytes, end * kBlockBytes);
}

void BlockPool::ReleaseDownTo(size_t count) {
  while (free_count_ > count) {
    size_t end = free_end_;
    for (; state(end - 1) != BlockState::kFree; --end) ++release_steps_;
    size_t begin = end;
    for (; begin > 0 && free_count_ > count && state(begin - 1) == BlockState::kFree; --begin) {
      infos_[begin - 1].state = BlockState::kReleased;
      --free_count_;
    }
    budget_.Refund((end - begin) * kBlockBytes);
    if (end == frontier_) {
      while (begin > 0 && state(begin - 1) == BlockState::kReleased) --begin;
      budget_.Refund((frontier_ - begin) * kBlockSideBytes);
      frontier_ = begin;
      taken_end_ = std::min(taken_end_, frontier_);
      range_.Truncate(kOldEnd, frontier_ * kBlockBytes);
    } else {
      ReleaseInterior(begin, end);
    }
    first_released_ = std::min(first_released_, begin);
    free_end_ = begin;
  }
}

}  // namespace tenure::internal
