// A heap's lock. It is recursive, because callbacks call back, and a forked child can release it.
#ifndef TENURE_PLATFORM_LOCK_H_
#define TENURE_PLATFORM_LOCK_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>

#include "platform/threads.h"

namespace tenure::internal {

// NOLINTBEGIN(readability-identifier-naming)
class HeapLock {
 public:
  bool try_lock() {
    if (!is_mine() && !mutex_.try_lock()) return false;
    Own();
    return true;
  }

  void lock() {
    if (try_lock() || borrowed == this) [[likely]] {
      return;
    }
    ++waiters_;
    if (!SpinUntil([&] { return mutex_.try_lock(); })) mutex_.lock();
    --waiters_;
    Own();
  }

  void unlock() {
    if (!is_mine() || --depth_ != 0) return;
    owner_.store({}, std::memory_order_relaxed);
    mutex_.unlock();
  }

  bool is_mine() const { return owner_.load(std::memory_order_relaxed) == ThisThread(); }
  bool is_wanted() const { return waiters_ != 0; }
  void ForgetWaiters() { waiters_ = 0; }

  // Set by a helper that runs callbacks for the thread which holds that lock, one at a time.
  static inline thread_local const HeapLock* borrowed = nullptr;

 private:
  void Own() {
    owner_.store(ThisThread(), std::memory_order_relaxed);
    ++depth_;
  }

  std::mutex mutex_;
  std::atomic<ThreadId> owner_;
  size_t depth_ = 0;
  std::atomic<uint32_t> waiters_ = 0;
};

// For what is held a few microseconds, in a pause. Sleeping would cost ten times that.
class SpinLock {
 public:
  void lock() {
    while (is_held_.exchange(true, std::memory_order_acquire)) {
      while (!SpinUntil([&] { return !is_held_.load(std::memory_order_relaxed); })) continue;
    }
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_ = false;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace tenure::internal

#endif  // TENURE_PLATFORM_LOCK_H_
