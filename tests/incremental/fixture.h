// Major collections in steps. `CollectFor(0ns)` takes one step, which under a target of 1us is a
// few objects, so a test can act between any two.
#ifndef TENURE_TESTS_INCREMENTAL_FIXTURE_H_
#define TENURE_TESTS_INCREMENTAL_FIXTURE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "tests/support/support.h"

namespace tenure::test {

using WeakNode = WeakRef<kFirstFreeId, Node*>;
using Pair = Ephemeron<kFirstFreeId + 1, Node*, Node*>;

struct Sheet : ArrayOf<kFirstFreeId + 2, Word> {
  static auto Describe() { return Layout<Sheet>("Sheet").Field("node", &Sheet::node); }
  explicit Sheet(Node* first) : node(first) {}
  Field<Node*> node;
};

// Calls of trace callbacks and release hooks.
inline size_t callbacks = 0;

struct Probe {
  static constexpr TypeId kTypeId = kFirstFreeId + 3;
  static auto Describe() { return Layout<Probe>("Probe").Field("next", &Probe::next); }
  static void Trace(Tracer& /*tracer*/) { ++callbacks; }
  Field<Probe*> next;
};

// Weak slots that a test can also read plainly.
struct Watcher {
  static constexpr TypeId kTypeId = kFirstFreeId + 4;
  static auto Describe() { return Layout<Watcher>("Watcher"); }
  void Trace(Tracer& tracer) {
    ++callbacks;
    tracer.VisitWeak(pointer);
    tracer.VisitWeak(tagged, Int(0));
  }
  void* pointer;
  Word tagged;
};

// An ephemeron whose key is on neither its header's card nor its value's.
struct WidePair {
  static constexpr TypeId kTypeId = kFirstFreeId + 5;
  static auto Describe() { return Layout<WidePair>("WidePair"); }
  void Trace(Tracer& tracer) { tracer.VisitEphemeron(key, value); }
  Field<Node*> value;
  Word before[kCardWords];
  Field<Node*> key;
  Word after[kCardWords];
};

inline constexpr size_t kHiddenLength = 3;

// The end of a list in a Handle, which marking comes to after what the Locals hold.
inline Node* CutTail(Mutator& m, Node* list) {
  while (list->value != kHiddenLength) list = list->next;
  Node* tail = list->next;
  m.Store(list->next, nullptr);
  return tail;
}

class StepsTest : public ModeTest {
 public:
  Mutator& StartSmallSteps(const std::string& options = "") {
    Mutator& m = Start("pause_target=1us,address_space=512M," + options, LowBitHost(),
                       {.counts_time = true});
    Require(heap().Register<WeakNode, Pair, Sheet, Probe, Watcher, WidePair>());
    return m;
  }

  void Begin(size_t steps = 0) {
    heap().mutator().Collect(Collection::kIncremental);
    is_in_cycle_ = true;
    for (; steps != 0 && Step(); --steps) {
    }
  }
  bool Step() { return is_in_cycle_ = is_in_cycle_ && heap().mutator().CollectFor({}); }

  struct Work {
    size_t steps = 0;
    size_t most_callbacks = 0;  // In one step.
    uint64_t most_roots = 0;
  };
  Work Finish() {
    Work work;
    for (; is_in_cycle_; ++work.steps) {
      const uint64_t roots = stats().roots_visited;
      callbacks = 0;
      Step();
      work.most_callbacks = std::max(work.most_callbacks, callbacks);
      work.most_roots = std::max(work.most_roots, stats().roots_visited - roots);
    }
    EXPECT_TRUE(IsSound(heap()));
    return work;
  }

 protected:
  // Runs `body(steps)`, which calls BeginAndStopAt(steps), until that many steps are a whole cycle.
  void AtEveryStep(absl::FunctionRef<void(size_t steps)> body) {
    size_t steps = 0;
    for (bool is_last = false; !is_last && !HasFailure(); ++steps) {
      SCOPED_TRACE(testing::Message() << "after " << steps << " steps");
      was_cut_short_ = false;
      body(steps);
      is_last = !was_cut_short_;
    }
    EXPECT_GT(steps, 3);
  }
  void BeginAndStopAt(size_t steps) {
    Begin(steps);
    was_cut_short_ = is_in_cycle_;
  }

 private:
  bool is_in_cycle_ = false;
  bool was_cut_short_ = false;
};

}  // namespace tenure::test

#endif  // TENURE_TESTS_INCREMENTAL_FIXTURE_H_
