// Checking mode reports a store with no barrier at any age, and nothing of a correct program.
#include <sys/wait.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tenure/c/interop.h"
#include "tests/support/support.h"

namespace tenure::test {
namespace {

using Kind = Finding::Kind;

class MissTest : public ModeTest {
 protected:
  Mutator& StartChecked() { return Start("check=1"); }
  AssertionResult Finds(Kind kind, Phrases phrases) {
    const std::vector<Finding> findings = heap().Verify();
    if (findings.size() != 1) return testing::AssertionFailure() << findings.size() << " findings";
    if (findings[0].kind != kind) return testing::AssertionFailure() << findings[0].message;
    return Mentions(findings[0].message, phrases);
  }
};
TENURE_TEST_IN_EVERY_MODE(MissTest);

template <class V>
[[gnu::noinline]] void Sneak(const Field<V>& field, V value) {
  *const_cast<V*>(field.address()) = value;
}
// Abseil finds the names of functions through the process's mappings, and sees qemu's instead.
const char* Named(const char* function) { return IsEmulated() ? "+0x" : function; }

[[gnu::noinline]] Node* AllocateTheHolder(Mutator& m) { return m.New<Node>(nullptr, 0); }

TEST_P(MissTest, AFieldAtAnyAges) {
  for (const bool is_holder_old : {false, true}) {
    for (const bool is_target_old : {false, true}) {
      Mutator& m = StartChecked();
      Local holder(m, is_holder_old ? AllocateTheHolder(m) : nullptr);
      Local target(m, is_target_old ? NewNode(m, 0) : nullptr);
      m.Collect();
      if (!is_holder_old) holder = AllocateTheHolder(m);
      if (!is_target_old) target = NewNode(m, 0);
      Sneak<Node*>(holder->next, target);
      EXPECT_TRUE(Finds(Kind::kMissedBarrier,
                        {"'next'", "Node", "Mutator::Store", Named("AllocateTheHolder")}));
      EXPECT_STOPS(m.Collect(Collection::kMinor), "missed barrier", "watch=");
      m.Barrier(holder->next.address());
      EXPECT_TRUE(IsSound(heap()));
    }
  }
}

TEST_P(MissTest, ElementsOfArraysOfAnySize) {
  for (const size_t length : {size_t{8}, 20 * kLargeLength}) {
    Mutator& m = StartChecked();
    const Local words(m, m.NewArray<Words>(length));
    m.Fill(Elements(words).data(), 2, Ref(words));
    m.Copy(&Elements(words)[4], Elements(words).data(), 2);
    Sneak(Elements(words)[0], Int(1));
    Sneak(Elements(words)[1], Word{0});
    EXPECT_TRUE(IsSound(heap())) << "only a reference needs a barrier";
    Sneak(Elements(words)[7], Ref(words));
    EXPECT_TRUE(Finds(Kind::kMissedBarrier, {"'[7]'", "Words"}));
  }
}

TEST_P(MissTest, ANativeBufferMayBeMovedAndShuffledButNotAddedTo) {
  Mutator& m = StartChecked();
  std::vector<Node*> items = {NewNode(m, 0)};
  const Local buffer(m, m.New<Buffer>(&items));
  for (int i = 0; i < 30; ++i) {
    Node* node = NewNode(m, i);
    items.push_back(nullptr);
    m.StoreIn(buffer, items.back(), node);
    std::ranges::reverse(items);
    if (i % 10 == 0) m.Collect();
  }
  Node* node = NewNode(m, 0);
  m.Retrace(buffer);
  items.push_back(node);
  node = NewNode(m, 0);
  EXPECT_TRUE(IsSound(heap()));
  items.push_back(node);
  EXPECT_TRUE(Finds(Kind::kMissedBarrier, {"items[32]", "Buffer", "StoreIn"}));
}

TEST_P(MissTest, TheBarrierOfAnotherOwnerOrOfNone) {
  Mutator& m = StartChecked();
  std::vector<Node*> items(2);
  const Local buffer(m, m.New<Buffer>(&items));
  const Local other(m, m.New<Anchor>());
  m.StoreIn(other, items[1], NewNode(m, 0));
  EXPECT_TRUE(Finds(Kind::kWrongOwner, {"items[1]", "Buffer", "another object", "Anchor"}));
  m.Store(reinterpret_cast<Field<Node*>&>(items[1]), NewNode(m, 0));
  EXPECT_TRUE(Finds(Kind::kWrongOwner, {"items[1]", "no owner"}));
  m.StoreAt(&items[1], items[1]);
  EXPECT_TRUE(IsSound(heap()));
}

TEST_P(MissTest, AFiberNeedsNothingWhileItRunsAndRetraceWhenItStops) {
  Mutator& m = StartChecked();
  std::vector<Node*> stack(4);
  const Local fiber(m, m.New<Buffer>(&stack));
  m.Collect();
  {
    Node** const top = stack.data() + stack.size();
    const RootRange running(m, "running", stack.data(), &top);
    stack[2] = NewNode(m, 0);
    m.Collect(Collection::kMinor);
  }
  EXPECT_TRUE(Finds(Kind::kMissedBarrier, {"items[2]", "Retrace"}));
  m.Retrace(fiber);
  EXPECT_TRUE(IsSound(heap()));
}

TEST_P(MissTest, ASuspendedRangeEvenIfItIsResumedAtOnce) {
  Mutator& m = StartChecked();
  Node* stack[2] = {};
  Node** const top = stack + 2;
  RootRange range(m, "asleep", stack, &top);
  range.Suspend();
  m.StoreAt(&stack[0], NewNode(m, 0));
  EXPECT_TRUE(IsSound(heap()));
  stack[1] = NewNode(m, 1);
  EXPECT_TRUE(Finds(Kind::kMissedBarrier, {"asleep", "[1]", "Resume"}));
  EXPECT_STOPS(range.Resume(), "missed barrier", "asleep");
}

TEST_P(MissTest, AWeakSlot) {
  using Weak = WeakRef<kFirstFreeId, Node*>;
  Mutator& m = StartChecked();
  Require(heap().Register<Weak>());
  const Local weak(m, m.New<Weak>(NewNode(m, 0)));
  EXPECT_TRUE(IsSound(heap()));
  Node* other = NewNode(m, 1);
  *reinterpret_cast<Node**>(weak.get()) = other;
  EXPECT_TRUE(Finds(Kind::kMissedBarrier, {"'target'", "WeakRef"}));
}

TEST_P(MissTest, OnAnotherThread) {
  Mutator& m = StartChecked();
  const BlockingScope blocking(m);
  std::thread([&] {
    const AttachedMutator own = *heap().Attach();
    Node* holder = AllocateTheHolder(*own);
    Sneak(holder->next, holder);
  }).join();
  EXPECT_TRUE(Finds(Kind::kMissedBarrier, {"'next'", Named("AllocateTheHolder")}));
}

TEST_P(MissTest, APointerIntoAnObjectThatIsNotDeclared) {
  Mutator& m = StartChecked();
  const Local node(m, NewNode(m, 0));
  node->value = static_cast<int64_t>(Ref(&node->value));
  EXPECT_TRUE(Finds(Kind::kUndeclaredReference, {"Node", "offset 8", "VisitInterior"}));
}

TEST(MissWithoutBarriersTest, AHostThatSkipsThemIsNotChecked) {
  const auto heap = NewHeap("check=1", {.skips_barriers = true});
  Node* node = NewNode(heap->mutator(), 0);
  Sneak(node->next, node);
  EXPECT_TRUE(IsSound(*heap));
}

// Runs a program in a child, with a heap that is checked to its very end.
Outcome RunProgram(const std::string& options, void (*program)(Mutator&)) {
  return RunInChild([&] {
    const auto heap = Heap::Create(*Options().With(options), LowBitHost());
    Require((*heap)->Register<Node, Words, Buffer>());
    program((*heap)->mutator());
  });
}

// Both kinds of slot are written rightly many times, and wrongly once.
[[gnu::noinline]] void GuiltyOfAField(Node* holder, Node* target) {
  Sneak(holder->next, target);
  asm volatile("");
}
void MissAField(Mutator& m) {
  const Local holder(m, NewNode(m, 0));
  for (int i = 0; i < 100'000; ++i) {
    Node* target = NewNode(m, i);
    holder->value = i;
    if (i == 99'999) return GuiltyOfAField(holder, target);
    m.Store(holder->next, target);
  }
}

[[gnu::noinline]] void GuiltyOfAnItem(std::vector<Node*>& items, Node* target) {
  items.push_back(target);
}
void MissAnItem(Mutator& m) {
  static std::vector<Node*> items;
  items.reserve(200);
  const Local buffer(m, m.New<Buffer>(&items));
  for (int i = 0; i < 100; ++i) {
    Node* target = NewNode(m, i);
    if (i == 70) {
      GuiltyOfAnItem(items, target);
    } else {
      m.StoreIn(buffer, items.emplace_back(), target);
    }
    if (i == 50) m.Collect();
  }
}

TEST(ReplayTest, TheOptionsInAFindingStopAtTheGuiltyStore) {
  for (const auto& [program, name] :
       {std::pair(&MissAField, "GuiltyOfAField"), std::pair(&MissAnItem, "GuiltyOfAnItem")}) {
    const Outcome found = RunProgram("check=1", program);
    ASSERT_TRUE(Stopped(found, {"as it is destroyed", "To stop at the store: TENURE_OPTIONS="}));
    const size_t begin =
        found.error_output.find("TENURE_OPTIONS=") + std::strlen("TENURE_OPTIONS=");
    const std::string options =
        found.error_output.substr(begin, found.error_output.find('\n', begin) - begin);
#if defined(__x86_64__) && defined(__linux__)
    EXPECT_TRUE(Stopped(RunProgram(options, program), {"is this one", name}));
#else
    if (program == &MissAnItem) {
      EXPECT_TRUE(Stopped(RunProgram(options, program), {"before this one", Named("MissAnItem")}))
          << name;
    }
#endif
  }
}

// Each target is held by its slot alone, so the run survives only if the checker runs the barrier.
void MissTwoKindsAndExit(Mutator& m) {
  const Local node(m, NewNode(m, 0));
  const Local words(m, m.NewArray<Words>(50));
  for (int i = 0; i < 50; ++i) {
    Node* target = NewNode(m, i);
    Sneak(Elements(words)[i], Ref(target));
    target = NewNode(m, i);
    Sneak(node->next, target);
  }
  for (int i = 0; i < 50; ++i) {
    if (As<Node>(Elements(words)[i])->value != i) _exit(2);
  }
  std::exit(0);  // NOLINT(concurrency-mt-unsafe)
}

TEST(FindingsFileTest, RunsGoOnAndListEachFindingOnce) {
  for (const char* name : {"findings.txt", "findings.JSON"}) {
    const std::string path = testing::TempDir() + name;
    for (const char* mode : {"generational", "marksweep,pause_target=1us"}) {
      const Outcome outcome = RunProgram(std::string("stress=3,mode=") + mode + ",findings=" + path,
                                         MissTwoKindsAndExit);
      EXPECT_EQ(WEXITSTATUS(outcome.wait_status), 86) << outcome.error_output;
    }
    const std::string text = ReadFile(path);
    if (path.ends_with("txt")) {
      EXPECT_TRUE(
          Mentions(text, {"== missed barrier in Words []\n", "== missed barrier in Node next\n"}));
      EXPECT_EQ(text.find("== ", text.find("== ", 1) + 1), std::string::npos) << text;
    } else {
      EXPECT_TRUE(Mentions(text, {R"({"kind":"missed barrier","holder":"Words","field":"[]",)",
                                  "\"allocated_at\":[\""}));
      EXPECT_EQ(std::ranges::count(text, '\n'), 2);
    }
  }
  EXPECT_TRUE(
      IsRefusal(CreationStatus("findings=/no/such/folder/file"), {"findings", "cannot write"}));
}

TEST(LanguageTest, AHeapMadeInCNamesTheCallsOfC) {
  const auto program = [] {
    Heap& heap = FromC(tenure_heap_create("check=1", nullptr, nullptr));
    Require(heap.Register<Node>());
    Node* node = NewNode(heap.mutator(), 0);
    Sneak(node->next, node);
    tenure_heap_destroy(ToC(heap));
  };
  EXPECT_STOPS(program(), "missed barrier", "TENURE_STORE");
}

}  // namespace

}  // namespace tenure::test
