#include "oldgen/prefaulter.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "platform/address.h"

namespace tenure::internal {
namespace {

// The most that is wasted when the heap stops growing.
constexpr size_t kMostAheadBytes = 4 * kMiB;
// A change of the mappings waits for one piece.
constexpr size_t kPieceBytes = 256 * kKiB;

}  // namespace

void Prefaulter::Resume(size_t filled_bytes, size_t committed_bytes) {
  const size_t growth_bytes = Excess(filled_bytes, std::exchange(filled_bytes_, filled_bytes));
  if (growth_bytes == 0 || is_refused_ || is_running_) return;
  job_.Join();
  done_ = std::max(done_.load(), RoundUp(filled_bytes, kPieceBytes));
  end_ = RoundDown(
      std::min(filled_bytes + std::min(2 * growth_bytes, kMostAheadBytes), committed_bytes),
      kPieceBytes);
  if (done_ < end_) job_.Offer(1);
}

void Prefaulter::Forget(size_t bytes) {
  Stop();
  done_ = RoundDown(std::min(done_.load(), bytes), kPieceBytes);
  is_refused_ = false;  // It may only have been short of memory.
}

void Prefaulter::Help(void* context) {
  auto& self = *static_cast<Prefaulter*>(context);
  self.is_running_ = true;
  for (size_t near = self.done_; near < self.end_ && !self.is_refused_;
       self.done_ = near += kPieceBytes)
    self.is_refused_ = !self.populate_(near, near + kPieceBytes);
  self.is_running_ = false;
}

}  // namespace tenure::internal
