// A real heap and its model. The methods here change both, and operations are built from them.
//
// A Node* stays good across a collection only if the node is reachable.
#ifndef TENURE_TESTS_MODEL_WORLD_H_
#define TENURE_TESTS_MODEL_WORLD_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tenure/heap.h"
#include "tests/model/choices.h"
#include "tests/model/comparer.h"
#include "tests/model/coverage.h"
#include "tests/model/finalizers.h"
#include "tests/model/graph.h"
#include "tests/model/native_slots.h"
#include "tests/model/owners.h"
#include "tests/model/plan.h"
#include "tests/model/roots.h"
#include "tests/model/shape.h"
#include "tests/model/watch_list.h"
#include "tests/model/word.h"

namespace tenure::model {

class World {
 public:
  static constexpr size_t kMostScopes = 3;

  World(const Plan& plan, Choices& choices, Totals& totals);
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  const Plan& plan() const { return plan_; }
  Choices& choices() { return choices_; }
  Mutator& mutator() { return mutator_; }
  Heap& heap() { return *heap_; }
  Finalizers& finalizers() { return finalizers_; }
  Owners& owners() { return owners_; }
  size_t heap_limit() const { return *heap_->options().heap_limit; }
  Shapes& shapes() { return shapes_; }
  const std::vector<std::unique_ptr<RootStack>>& roots() const { return roots_; }

  // Allocation. `Expect` makes the node for the next allocation, and `Adopt` is given the result.
  // It returns null if the heap was full. The caller must make the new node reachable, or drop it.
  Node& Expect(const Shape& shape, size_t length) { return graph_.Add(shape, length); }
  Node* Adopt(Node& node, void* object);
  Node* Allocate(const Shape& shape, size_t length);

  // A reference to `node`, which may be null, with any tag that suits `kind`.
  Cell Refer(Node* node, SlotKind kind);

  void Store(Node& holder, size_t word, const Cell& value);
  void WriteRaw(Node& holder, size_t word, Word bits);

  // A root that random operations do not overwrite: the head of a chain of Links.
  Node* spine() const { return spine_node_; }
  void SetSpine(Node* node);

  // Clears about one in `one_in` of the other roots.
  void DropRoots(size_t one_in);

  // Pin may collect. It returns false if it could not, and `node` may then be gone.
  bool Pin(Node& node);
  void Unpin(size_t index);
  size_t pins() const { return pinned_.size(); }

  // Has the after-trace callback ask about `node`, if it does not already.
  void Watch(Node& node, std::unique_ptr<NativeSlots> native = nullptr);

  bool SetLimit(size_t bytes);

  size_t open_scopes() const { return open_scopes_; }
  void OpenScope() { scopes_[open_scopes_++].emplace(mutator_); }
  void CloseScope() { scopes_[--open_scopes_].reset(); }

  void Collect(Collection collection);

  // Must follow every call that may collect, other than those above.
  void CompareIfCollected() {
    if (collected_) Compare();
  }
  // `result` is a node that the call returned at `address`, and that may have no other root.
  void Compare(Node* result = nullptr, Word address = 0, Certainty certainty = Certainty::kNone);

  // Runs the verifier, and checks the limit.
  void Audit();

  void CountOperation() { ++operations_; }
  void Count(Event event, bool happened = true) { events_[event] += happened; }

  // Whether the program should end.
  bool spent() const {
    return operations_ >= plan_.most_operations || work_ >= plan_.most_work || choices_.exhausted();
  }
  size_t live_bytes() const { return comparer_.live_bytes(); }  // At the last comparison.
  uint64_t comparisons() const { return comparer_.number(); }
  uint64_t allocated_bytes() const { return allocated_bytes_; }
  uint64_t failed_allocations() const { return events_[kOutOfMemory]; }

 private:
  void AfterTrace(const Liveness& liveness);
  bool OverflowsHalf(const Node& node) const;
  void Welcome(Node& node);
  void ChargeForWalk(uint64_t times);

  const Plan& plan_;
  Choices& choices_;
  Totals& totals_;
  EventCounts events_ = {};
  uint64_t operations_ = 0;
  uint64_t work_ = 0;  // In about the time that it takes to compare one word.
  uint64_t allocated_bytes_ = 0;
  bool collected_ = false;

  Graph graph_;
  WatchList watch_list_;
  Owners owners_;
  std::unique_ptr<Heap> heap_;
  Mutator& mutator_;
  Shapes shapes_;
  Comparer comparer_;
  Finalizers finalizers_;
  size_t highest_limit_ = heap_limit();

  std::vector<std::unique_ptr<RootStack>> roots_;
  std::vector<Node*> pinned_;
  Handle<void*> spine_;
  Node* spine_node_ = nullptr;
  std::optional<NoCollectScope> scopes_[kMostScopes];
  size_t open_scopes_ = 0;
};

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_WORLD_H_
