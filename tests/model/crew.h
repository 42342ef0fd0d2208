// Threads that take turns at one world with the thread that made it, each with its own mutator.
#ifndef TENURE_TESTS_MODEL_CREW_H_
#define TENURE_TESTS_MODEL_CREW_H_

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tenure/heap.h"
#include "tests/model/world.h"

namespace tenure::model {

// Only the world's first thread may call it, outside any NoCollectScope. Every guest must have been
// dismissed before it is destroyed.
class Crew {
 public:
  explicit Crew(World& world) : world_(world) {}

  size_t size() const { return guests_.size(); }

  void Hire();
  // Returns when `guest` has done `task`.
  void Lend(size_t guest, absl::FunctionRef<void()> task);
  void Dismiss(size_t guest);

 private:
  using Ticket = uint64_t;
  static constexpr Ticket kHost = 0;

  struct Guest {
    Ticket ticket;
    std::thread thread;
  };

  void Serve(Ticket self);
  void Give(Ticket next);
  void Await(Ticket self, Mutator* polled);
  void Exchange(Ticket self, Ticket next);

  World& world_;
  std::vector<Guest> guests_;
  Ticket tickets_ = 0;
  const absl::FunctionRef<void()>* task_ = nullptr;  // A turn without one is a guest's last.

  std::mutex mutex_;
  std::condition_variable changed_;
  Ticket turn_ = kHost;
};

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_CREW_H_
