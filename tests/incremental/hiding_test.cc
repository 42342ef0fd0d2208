// Wherever the program puts a reference between two steps, marking finds it.
#include <cstddef>
#include <set>
#include <vector>

#include "tests/incremental/fixture.h"
#include "tests/support/support.h"

namespace tenure::test {
namespace {

class HidingTest : public StepsTest {};
TENURE_TEST_IN_MODES(HidingTest, Mode::kGenerational, Mode::kMarkSweep);

// E3 and E5. Each hideout prepares a place, puts there the only reference to what `take` returns,
// calls `finish`, and reads the reference back.
using Take = absl::FunctionRef<Node*()>;
using Finisher = absl::FunctionRef<void()>;
struct Hideout {
  const char* name;
  Node* (*hide)(Mutator& m, Take take, Finisher finish);
};

template <size_t kLength, class Write>
Node* InArray(Mutator& m, Take take, Finisher finish, Write write) {
  const Local array(m, m.NewArray<Nodes>(kLength));
  Node* node = take();
  write(&Elements(array).back(), node);
  finish();
  return Elements(array).back();
}

template <class Write>
Node* InBuffer(Mutator& m, Take take, Finisher finish, Write write) {
  // Dead Buffers may be traced until the next collection.
  static std::vector<Node*> items(1);
  items[0] = nullptr;
  const Local buffer(m, m.New<Buffer>(&items));
  Node* node = take();
  write(buffer.get(), items[0], node);
  finish();
  return items[0];
}

template <class Then>
Node* InNewNode(Mutator& m, Take take, Finisher finish, Then then) {
  const Local old(m, NewNode(m, 0));
  m.Store(old, &Node::next, NewNode(m, 0, take()));
  then(old->next.get());
  finish();
  return old->next->next;
}

constexpr Hideout kHideouts[] = {
    {"a field",
     [](Mutator& m, Take take, Finisher finish) -> Node* {
       const Local holder(m, NewNode(m, 0));
       m.Store(holder, &Node::next, take());
       finish();
       return holder->next;
     }},
    {"a tagged field",
     [](Mutator& m, Take take, Finisher finish) {
       const Local holder(m, m.New<Cell>(Int(0), Int(0)));
       m.Store(holder, &Cell::tail, Ref(take()));
       finish();
       return As<Node>(holder->tail);
     }},
    {"a large array",
     [](Mutator& m, Take take, Finisher finish) {
       return InArray<kLargeLength>(m, take, finish,
                                    [&](Field<Node*>* to, Node* node) { m.Store(*to, node); });
     }},
    {"Copy",
     [](Mutator& m, Take take, Finisher finish) {
       return InArray<40>(m, take, finish,
                          [&](Field<Node*>* to, Node* node) { m.Copy(to, &node, 1); });
     }},
    {"Fill",
     [](Mutator& m, Take take, Finisher finish) {
       return InArray<2>(m, take, finish,
                         [&](Field<Node*>* to, Node* node) { m.Fill(to, 1, node); });
     }},
    {"StoreIn",
     [](Mutator& m, Take take, Finisher finish) {
       return InBuffer(m, take, finish,
                       [&](Buffer* owner, Node*& slot, Node* n) { m.StoreIn(owner, slot, n); });
     }},
    {"Retrace",
     [](Mutator& m, Take take, Finisher finish) {
       return InBuffer(m, take, finish, [&](Buffer* owner, Node*& slot, Node* node) {
         slot = node;
         m.Retrace(owner);
       });
     }},
    {"a Local",
     [](Mutator& m, Take take, Finisher finish) {
       const Local local(m, take());
       finish();
       return local.get();
     }},
    {"a Handle",
     [](Mutator& m, Take take, Finisher finish) {
       const Handle<Node*> handle(m, nullptr);
       handle.Set(m, take());
       finish();
       Node* node = handle.Get(m);
       handle.Release(m);
       return node;
     }},
    {"a suspended range",
     [](Mutator& m, Take take, Finisher finish) {
       Node* slots[1] = {};
       Node** const top = slots + 1;
       RootRange<Node*> range(m, "fiber", slots, &top);
       range.Suspend();
       Node* node = take();
       range.Resume();
       slots[0] = node;
       range.Suspend();
       finish();
       return slots[0];
     }},
    {"a pin",
     [](Mutator& m, Take take, Finisher finish) {
       Node* node = take();
       if (node == nullptr) return node;
       node = m.Pin(node);
       finish();
       m.Unpin(node);
       return node;
     }},
    {"an ephemeron",
     [](Mutator& m, Take take, Finisher finish) {
       // Its key is marked late, and only through another ephemeron.
       const Local root(m, NewNode(m, 0));
       const Local link(m, m.New<Pair>(root, nullptr));
       Node* key = NewNode(m, 1);
       link->SetValue(m, key);
       const Local pair(m, m.New<Pair>(key, nullptr));
       Node* node = take();
       pair->SetValue(m, node);
       finish();
       return pair->Value(m);
     }},
    {"a new object",
     [](Mutator& m, Take take, Finisher finish) {
       return InNewNode(m, take, finish, [](Node* /*holder*/) {});
     }},
    {"an object that is then promoted",
     [](Mutator& m, Take take, Finisher finish) {
       return InNewNode(m, take, finish, [&](Node* /*holder*/) { Churn(m, 8 * kKiB); });
     }},
    {"an object that is then pinned",
     [](Mutator& m, Take take, Finisher finish) {
       return InNewNode(m, take, finish, [&](Node* holder) { m.Unpin(m.Pin(holder)); });
     }},
    {"an object constructed old",
     [](Mutator& m, Take take, Finisher finish) -> Node* {
       const Local anchor(m, m.New<Anchor>(take(), Word{0}));
       finish();
       return anchor->node;
     }},
    {"an object constructed large",
     [](Mutator& m, Take take, Finisher finish) -> Node* {
       const Local sheet(m, m.NewArray<Sheet>(kLargeLength, take()));
       finish();
       return sheet->node;
     }},
};

// The checker takes every store and allocation out of line.
constexpr const char* kPaths[] = {"nursery=2K,check=1", "nursery=2K"};

TEST_P(HidingTest, AnOnlyReferenceCanMoveAnywhereAtAnyStep) {
  for (const char* options : kPaths) {
    for (const Hideout& hideout : kHideouts) {
      SCOPED_TRACE(testing::Message() << hideout.name << ", with " << options);
      Mutator& m = StartSmallSteps(options);
      const Handle<Node*> list(m, nullptr);
      AtEveryStep([&](size_t steps) {
        list.Set(m, NewList(m, 24));
        const auto take = [&] {
          m.Collect();
          BeginAndStopAt(steps);
          return CutTail(m, list.Get(m));
        };
        EXPECT_TRUE(IsList(hideout.hide(m, take, [&] { Finish(); }), kHiddenLength));
      });
    }
  }
}

TEST_P(HidingTest, AWeakReadAtAnyStepGivesNullOrAnObjectThatSurvives) {
  for (const char* options : kPaths) {
    for (const Hideout& hideout : kHideouts) {
      SCOPED_TRACE(testing::Message() << hideout.name << ", with " << options);
      Mutator& m = StartSmallSteps(options);
      std::set<bool> outcomes;
      AtEveryStep([&](size_t steps) {
        Local target(m, NewList(m, kHiddenLength));
        const Local weak(m, m.New<WeakNode>(target));
        bool was_read = false;
        const auto take = [&] {
          m.Collect();
          target = nullptr;
          BeginAndStopAt(steps);
          was_read = weak->Get(m) != nullptr;
          return weak->Get(m);
        };
        const Node* node = hideout.hide(m, take, [&] { Finish(); });
        EXPECT_TRUE(IsList(node, was_read ? kHiddenLength : 0));
        EXPECT_EQ(weak->Get(m), node);
        outcomes.insert(was_read);
      });
      EXPECT_EQ(outcomes.size(), 2);
    }
  }
}

// E6. The holes are between objects that marking has not reached yet.
TEST_P(HidingTest, PromotionAtAnyStepOverwritesNothing) {
  for (const char* options : kPaths) {
    Mutator& m = StartSmallSteps(options);
    AtEveryStep([&](size_t steps) {
      const Local old(m, NewList(m, 120));
      m.Collect();
      ThinList(m, old, 4);
      m.Collect();
      BeginAndStopAt(steps);
      const Local fresh(m, NewList(m, 300));
      Finish();
      EXPECT_TRUE(IsThinnedList(old, 120, 4));
      EXPECT_TRUE(IsList(fresh, 300));
    });
  }
}

TEST_P(HidingTest, TheCheckerNamesABarrierMissedDuringMarking) {
  Mutator& m = StartSmallSteps("check=1");
  const Handle list(m, NewList(m, 200));
  const Local anchor(m, m.New<Anchor>());
  m.Collect();
  Begin(4);
  const Outcome outcome = RunInChild([&] {
    *const_cast<Node**>(anchor->node.address()) = CutTail(m, list.Get(m));
    Finish();
  });
  EXPECT_TRUE(Stopped(outcome, {"missed barrier", "field 'node' of an old Anchor", "old Node",
                                "Mutator::Store", "TENURE_OPTIONS="}));
}

}  // namespace
}  // namespace tenure::test
