// Everything behind a Heap and a Mutator.
#ifndef TENURE_HEAP_HEAP_IMPL_H_
#define TENURE_HEAP_HEAP_IMPL_H_

#include <cstdio>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "heap/checker.h"
#include "heap/collector.h"
#include "heap/cycle.h"
#include "heap/pacer.h"
#include "heap/policy.h"
#include "heap/provisioner.h"
#include "heap/scheduler.h"
#include "heap/spaces.h"
#include "heap/stress.h"
#include "heap/world.h"
#include "inspect/pause_log.h"
#include "inspect/timeline.h"
#include "roots/root_set.h"
#include "tenure/heap.h"

namespace tenure::internal {

class MutatorImpl final : public Mutator {
 public:
  // Its Locals go in `locals`, which is inside `memory` unless that is empty.
  MutatorImpl(HeapImpl& owner, Range locals, Reservation memory);
  ~MutatorImpl();

  static MutatorImpl& Of(Mutator& mutator) { return static_cast<MutatorImpl&>(mutator); }
  static HeapImpl& HeapOf(const Mutator& mutator) {
    return static_cast<const MutatorImpl&>(mutator).heap;
  }

  // Stops the program inside a BlockingScope. It needs the heap's lock.
  void ForbidWhileBlocked(const char* action) const;

  HeapImpl& heap;
  const Reservation locals_memory;
  MutatorRoots roots;
  World::Member member;
};

// What is not const is guarded by `world`.
class HeapImpl {
 public:
  // `checked` are the user's options, with the mode filled in.
  HeapImpl(const Options& checked, const Host& host, const Encoding& encoding,
           AddressSpace addresses, const Environment& environment);

  static std::unique_ptr<Heap> Wrap(std::unique_ptr<HeapImpl> impl) {
    return std::unique_ptr<Heap>(new Heap(std::move(impl)));
  }

  // Heap's methods do not know whose thread they are on, unless there is one mutator.
  void CloseSoleBuffer() {
    if (world.members().size() == 1) world.members()[0]->buffer.Close();
  }

  Options options;
  std::FILE* stats_file = nullptr;
  std::FILE* trace_file = nullptr;
  Stats stats;
  uint64_t hashes_assigned = 0;
  std::function<bool(size_t bytes)> on_limit;  // It says whether to try again.
  StressSchedule stress;
  World world;
  Spaces spaces;
  PauseLog pauses;
  Timeline timeline;
  RootSet roots;
  Policy policy;
  Pacer pacer;
  Provisioner provisioner;
  Checker checker;
  Cycle cycle;
  Collector collector;
  Scheduler scheduler;
  MutatorImpl mutator;

 private:
  Collector::Parts parts() {
    return {spaces, roots, policy, pacer, provisioner, checker, cycle, timeline, stats};
  }
};

// A mutator's heap, with its lock held. This is not a safepoint.
class LockedHeap {
 public:
  explicit LockedHeap(HeapImpl& heap) : heap_(heap), lock_(heap.world) {}
  explicit LockedHeap(const Mutator& mutator) : LockedHeap(MutatorImpl::HeapOf(mutator)) {}

  HeapImpl* operator->() const { return &heap_; }
  HeapImpl& operator*() const { return heap_; }

 private:
  HeapImpl& heap_;
  std::lock_guard<World> lock_;
};

}  // namespace tenure::internal

#endif  // TENURE_HEAP_HEAP_IMPL_H_
