// Everything behind a Heap.
#ifndef TENURE_HEAP_HEAP_IMPL_H_
#define TENURE_HEAP_HEAP_IMPL_H_

#include <cstdio>
#include <memory>
#include <utility>

#include "heap/allocator.h"
#include "heap/checker.h"
#include "heap/collector.h"
#include "heap/policy.h"
#include "heap/provisioner.h"
#include "heap/spaces.h"
#include "inspect/pause_log.h"
#include "roots/root_set.h"
#include "tenure/heap.h"

namespace tenure::internal {

class MutatorImpl final : public Mutator {
 public:
  explicit MutatorImpl(HeapImpl& heap) : heap_(heap) {}

  static HeapImpl& HeapOf(Mutator& mutator) { return static_cast<MutatorImpl&>(mutator).heap_; }

 private:
  HeapImpl& heap_;
};

class HeapImpl {
 public:
  // `checked` are the user's options, with the mode filled in.
  HeapImpl(const Options& checked, const Host& host, const Encoding& encoding,
           AddressSpace addresses, const Environment& environment);

  static std::unique_ptr<Heap> Wrap(std::unique_ptr<HeapImpl> impl) {
    return std::unique_ptr<Heap>(new Heap(std::move(impl)));
  }

  Options options;
  std::FILE* stats_file = nullptr;
  Stats stats;
  uint64_t hashes_assigned = 0;
  PauseLog pauses;
  MutatorImpl mutator;
  Spaces spaces;
  RootSet roots;
  Policy policy;
  Provisioner provisioner;
  Checker checker;
  Collector collector;
  Allocator allocator;
};

}  // namespace tenure::internal

#endif  // TENURE_HEAP_HEAP_IMPL_H_
