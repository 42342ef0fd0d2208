#include "heap/policy.h"

#include <algorithm>
#include <bit>

namespace tenure::internal {
namespace {

constexpr size_t kMinEdenBytes = 512 * kKiB;

}  // namespace

Policy::Policy(const Options& options, size_t heap_limit)
    : heap_limit_(heap_limit),
      is_limit_given_(options.heap_limit.has_value()),
      fixed_nursery_(options.nursery) {
  Reset();
  AfterMajor(0, 0, 0);
}

size_t Policy::eden_bytes() const {
  if (fixed_nursery_) return RoundDown(*fixed_nursery_, kWordBytes);
  return old_allocation_left_ != 0 ? 0 : eden_bytes_;
}

size_t Policy::half_bytes(size_t needed_bytes) const {
  if (fixed_nursery_) return RoundDown(*fixed_nursery_, kWordBytes);
  const size_t bytes = std::max(kMinEdenBytes, needed_bytes * (is_limit_given_ ? 4 : 2));
  return RoundUp(bytes, std::bit_floor(bytes) / 4);  // Few sizes, so it is seldom resized.
}

size_t Policy::MaxEdenBytes() const {
  const size_t bytes = is_limit_given_ ? room_bytes() / 3 : 8 * kMiB + live_bytes_ / 4;
  return std::bit_floor(std::clamp(bytes, kMinEdenBytes, kMaxNurseryBytes));
}

void Policy::AfterMinor(const MinorOutcome& outcome) {
  const double survival =
      static_cast<double>(outcome.eden_survivor_bytes) / static_cast<double>(outcome.eden_bytes);
  if (survival > 0.6 && outcome.eden_bytes >= std::min(MaxEdenBytes(), 8 * kMiB)) {
    old_allocation_period_ = std::max(2 * old_allocation_period_, 16 * kMiB);
    old_allocation_left_ = old_allocation_period_;
  } else if (survival > 0.01) {
    eden_bytes_ = std::min(MaxEdenBytes(), eden_bytes_ * 4);
  }
}

void Policy::AfterMajor(size_t live_bytes, size_t tenured_bytes, size_t external_bytes) {
  live_bytes_ = live_bytes;
  external_trigger_bytes_ =
      external_bytes + std::max(live_bytes + external_bytes, 4 * kYoungExternalBytes);
  // A given limit is memory that the user has offered. Without one, stay near the live data.
  major_trigger_bytes_ = tenured_bytes + (is_limit_given_ ? std::max(3 * live_bytes, 64 * kMiB)
                                                          : std::max(live_bytes / 4 * 3, 4 * kMiB));
  eden_bytes_ = std::min(eden_bytes_, MaxEdenBytes());
}

bool Policy::AfterAllocatingOld(size_t bytes) {
  if (old_allocation_left_ == 0) return false;
  old_allocation_left_ -= std::min(old_allocation_left_, bytes);
  return old_allocation_left_ == 0;
}

void Policy::Reset() {
  eden_bytes_ = kMinEdenBytes;
  ages_ = true;
  old_allocation_left_ = 0;
  old_allocation_period_ = 0;
}

}  // namespace tenure::internal
