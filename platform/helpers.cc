#include "platform/helpers.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "platform/dcheck.h"
#include "platform/fork.h"
#include "platform/start_thread.h"
#include "platform/threads.h"

namespace tenure::internal {

class Helpers {
 public:
  // Never destroyed, since a heap may outlive any other static object.
  static Helpers& Get() {
    static Helpers* const kHelpers = [] {
      OnFork(nullptr, nullptr, [] { std::construct_at(&Get().pool_); });
      return new Helpers;
    }();
    return *kHelpers;
  }

  bool Offer(Job& job, size_t count) {
    std::unique_lock lock(pool_.mutex);
    pool_.changed.wait(lock, [&] { return !pool_.is_ending; });
    if (!std::exchange(job.is_user_, true)) ++users_;
    job.places_ = count;
    Job** last = &pool_.jobs;
    size_t places = count;
    for (; *last != nullptr; last = &(*last)->next_) places += (*last)->places_;
    *last = &job;
    job.next_ = nullptr;
    const size_t wanted = std::min({pool_.busy + places, job.most_helpers_, kMost});
    while (pool_.size < wanted && Start()) ++pool_.size;
    const bool has_helpers = pool_.size != 0;
    ++pool_.offers;
    lock.unlock();
    pool_.changed.notify_all();
    return has_helpers;
  }

  void Withdraw(Job& job) {
    const std::lock_guard lock(pool_.mutex);
    for (Job** link = &pool_.jobs; *link != nullptr; link = &(*link)->next_) {
      if (*link != &job) continue;
      *link = job.next_;
      return;
    }
  }

  void Leave() {
    std::unique_lock lock(pool_.mutex);
    if (--users_ != 0) return;
    pool_.is_ending = true;
    ++pool_.offers;
    lock.unlock();
    pool_.changed.notify_all();
    for (size_t i = 0; i < pool_.size; ++i) pthread_join(pool_.threads[i], nullptr);
    lock.lock();
    pool_.size = 0;
    pool_.is_ending = false;
    pool_.changed.notify_all();
  }

 private:
  static constexpr size_t kMost = 255;

  bool Start() {
    const auto serve = [](void* self) -> void* {
      static_cast<Helpers*>(self)->Serve();
      return nullptr;
    };
    return StartThread(pool_.threads[pool_.size], serve, this);
  }

  void Serve() {
    std::unique_lock lock(pool_.mutex);
    while (!pool_.is_ending) {
      Job* const job = pool_.jobs;
      if (job == nullptr) {
        const auto has_news = [&, seen = pool_.offers.load()] { return pool_.offers != seen; };
        lock.unlock();
        SpinUntil(has_news);
        lock.lock();
        pool_.changed.wait(lock, has_news);
        continue;
      }
      if (--job->places_ == 0) pool_.jobs = job->next_;
      ++job->running_;
      ++pool_.busy;
      lock.unlock();
      job->run_(job->context_);
      --pool_.busy;
      --job->running_;
      lock.lock();
    }
  }

  // What a forked child begins afresh.
  struct Pool {
    std::mutex mutex;
    std::condition_variable changed;
    std::array<pthread_t, kMost> threads;
    size_t size = 0;
    std::atomic<size_t> busy = 0;
    std::atomic<uint64_t> offers = 0;
    Job* jobs = nullptr;  // Those with places left, oldest first.
    bool is_ending = false;
  } pool_;
  size_t users_ = 0;
};

namespace {

// As the program is loaded, since the first use is in a pause, which another thread's fork may be
// waiting for. A handler that is added then either misses that fork or waits for it in turn.
[[maybe_unused]] const Helpers& helpers_at_load = Helpers::Get();

}  // namespace

Job::~Job() {
  Join();
  if (is_user_) Helpers::Get().Leave();
}

bool Job::Offer(size_t count) {
  TENURE_DCHECK(!is_offered_ && count != 0);
  is_offered_ = true;
  if (Helpers::Get().Offer(*this, count)) return true;
  Join();
  return false;
}

void Job::Join() {
  if (!std::exchange(is_offered_, false)) return;
  Helpers::Get().Withdraw(*this);
  // A helper that takes longer has been put aside by the OS, and may need this core.
  if (SpinUntil([&] { return running_ == 0; })) return;
  while (running_ != 0) SleepFor(std::chrono::microseconds(20));
}

}  // namespace tenure::internal
