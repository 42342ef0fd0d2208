// The account of committed memory that heap_limit caps.
#ifndef TENURE_CORE_BUDGET_H_
#define TENURE_CORE_BUDGET_H_

#include <algorithm>
#include <cstddef>

namespace tenure::internal {

class Budget {
 public:
  explicit Budget(size_t limit) : limit_(limit) {}

  size_t limit() const { return limit_; }
  size_t committed() const { return committed_; }
  size_t peak() const { return peak_; }
  size_t available() const { return limit_ - committed_; }
  // What small objects and the nursery may take. One survivor pins a whole block, so once they have
  // had all of the budget, a large object may never find room.
  size_t available_to_small() const { return available() - std::min(available(), held_back_); }
  size_t held_back() const { return held_back_; }
  void set_held_back(size_t bytes) { held_back_ = bytes; }

  // No less than what is committed.
  void set_limit(size_t limit) { limit_ = limit; }

  // `bytes` must be available.
  void Charge(size_t bytes) {
    committed_ += bytes;
    peak_ = std::max(peak_, committed_);
  }
  void Refund(size_t bytes) { committed_ -= bytes; }

 private:
  size_t limit_;
  size_t committed_ = 0;
  size_t peak_ = 0;
  size_t held_back_ = 0;
};

}  // namespace tenure::internal

#endif  // TENURE_CORE_BUDGET_H_
