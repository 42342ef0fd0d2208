// Has a helper fault in the pages that promotion is about to fill.
//
// The first touch of a page costs as much as copying into it, and several times that in a virtual
// machine. No page's contents change, so the helper needs no lock.
#ifndef TENURE_OLDGEN_PREFAULTER_H_
#define TENURE_OLDGEN_PREFAULTER_H_

#include <atomic>
#include <cstddef>
#include <functional>
#include <utility>

#include "platform/helpers.h"

namespace tenure::internal {

// Sizes are distances from the start of old space. Every call needs the heap's lock.
class Prefaulter {
 public:
  // `populate(near, far)` returns false if the OS cannot do that.
  using Populate = std::function<bool(size_t near, size_t far)>;
  Prefaulter(size_t most_helpers, Populate populate)
      : populate_(std::move(populate)), job_(Help, this, most_helpers) {}
  ~Prefaulter() { Stop(); }
  Prefaulter(const Prefaulter&) = delete;
  Prefaulter& operator=(const Prefaulter&) = delete;

  // After a pause. It expects the next to fill as much new memory as this one has.
  void Resume(size_t filled_bytes, size_t committed_bytes);
  // Frees the helper for other work soon, but does not wait.
  void Interrupt() { end_ = 0; }
  // Before the memory from `bytes` on is given back.
  void Forget(size_t bytes);
  void Stop() {
    Interrupt();
    job_.Join();
  }

  size_t done_bytes() const { return done_; }

 private:
  static void Help(void* context);

  const Populate populate_;
  size_t filled_bytes_ = 0;
  std::atomic<size_t> done_ = 0;
  std::atomic<size_t> end_ = 0;
  std::atomic<bool> is_running_ = false;
  std::atomic<bool> is_refused_ = false;
  Job job_;
};

}  // namespace tenure::internal

#endif  // TENURE_OLDGEN_PREFAULTER_H_
