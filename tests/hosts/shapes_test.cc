// What an existing VM is made of: growable buffers, native buffers, fibers, upvalues and hooks.
#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

#include "tests/support/support.h"

namespace tenure::test {
namespace {

using ShapesTest = ModeTest;
TENURE_TEST_IN_EVERY_MODE(ShapesTest);
using ShapeCostTest = HeapTest;

struct Upvalue {
  static constexpr TypeId kTypeId = kFirstFreeId;
  static auto Describe() {
    return Layout<Upvalue>("Upvalue")
        .InnerPointer(&Upvalue::location)
        .Field("closed", &Upvalue::closed);
  }
  explicit Upvalue(Node* node) : location(&closed), closed(node) {}
  Field<Node*>* location;
  Field<Node*> closed;
};

struct Counted {
  static constexpr TypeId kTypeId = kFirstFreeId + 1;
  static auto Describe() { return Layout<Counted>("Counted"); }
  explicit Counted(int* live) : live(live) { ++*live; }
  size_t Release() const {
    --*live;
    return 0;
  }
  int* live;
};

TEST_P(ShapesTest, AGrowingBufferKeepsItsElementsAndAddsZeroes) {
  Mutator& m = Start("stress=7,check");
  Local<Nodes*> items(m);
  size_t capacity = 0;
  for (size_t count = 0; count <= kLargeLength; ++count) {
    if (count == capacity) items = m.Resize<Nodes>(items, capacity = 2 * capacity + 1);
    ASSERT_EQ(Elements(items)[count].get(), nullptr);
    Node* const node = NewNode(m, static_cast<int64_t>(count));
    m.Store(items, count, node);
  }
  items = m.Resize<Nodes>(items, 1000);
  m.Collect();
  ASSERT_EQ(Elements(items).size(), 1000);
  for (int64_t i = 0; i < 1000; ++i) ASSERT_EQ(Elements(items)[i]->value, i);
}

TEST_P(ShapesTest, AYoungElementOfALargeCopyIsFound) {
  Mutator& m = Start();
  Local items(m, m.NewArray<Nodes>(1));
  Node* const node = NewNode(m, 7);
  m.Store(items, 0, node);
  items = m.Resize<Nodes>(items, 300'000);
  EXPECT_TRUE(Churn(m, 4 * kMiB));
  EXPECT_EQ(Elements(items)[0]->value, 7);
  EXPECT_TRUE(IsSound(heap()));
}

TEST_P(ShapesTest, ResizingTheWrongThingIsRefused) {
  Mutator& m = Start();
  const Type type = Register({.name = "Text", .element_bytes = 1});
  const Type plain = Register({.name = "Plain", .fixed_bytes = 8});
  EXPECT_STOPS((void)m.Resize(type, NewNode(m, 0), 2), "another type", "Text");
  EXPECT_STOPS((void)m.Resize(plain, nullptr, 2), "Plain", "cannot be resized");
}

TEST_P(ShapesTest, AnInnerPointerFollowsItsObjectAndNoOther) {
  Mutator& m = Start("stress=1");
  Require(heap().Register<Upvalue>());
  Field<Node*> outside;
  const Local closed(m, m.New<Upvalue>(NewNode(m, 7)));
  const Local open(m, m.New<Upvalue>(nullptr));
  open->location = &outside;
  for (int i = 0; i < 4; ++i) {
    m.Collect(i < 2 ? Collection::kMinor : Collection::kMajor);
    ASSERT_EQ(closed->location, &closed->closed);
    ASSERT_EQ(open->location, &outside);
  }
  EXPECT_EQ((*closed->location)->value, 7);
}

TEST_P(ShapesTest, TheRunningFiberIsARootAndItsStackNeedsNoBarrier) {
  Mutator& m = Start("stress=3,check");
  std::vector<Node*> stacks[2];
  const Local first(m, m.New<Buffer>(&stacks[0]));
  m.SetRunningFiber(m.New<Buffer>(&stacks[1]));
  for (std::vector<Node*>* stack : {&stacks[1], &stacks[0]}) {
    for (int64_t i = 0; i < 50; ++i) stack->push_back(NewNode(m, i));
    m.Collect();
    for (int64_t i = 0; i < 50; ++i) ASSERT_EQ((*stack)[i]->value, i);
    m.SetRunningFiber(first);
  }
  stacks[0].push_back(NewNode(m, 50));
  m.SetRunningFiber(nullptr);
  EXPECT_TRUE(Churn(m, kKiB));
  EXPECT_EQ(stacks[0].back()->value, 50);
}

TEST_P(ShapesTest, EveryHookOfObjectsAllocatedInlineRunsOnce) {
  int live = 0;
  Mutator& m = Start();
  Require(heap().Register<Counted>());
  {
    const Local kept(m, m.New<Counted>(&live));
    for (int i = 0; i < 100'000; ++i) ASSERT_NE(m.New<Counted>(&live), nullptr);
    m.Collect();
    EXPECT_EQ(live, 1);
    ASSERT_NE(m.New<Counted>(&live), nullptr);
  }
  DestroyHeap();
  EXPECT_EQ(live, 0);
}

TEST_P(ShapesTest, AWalkVisitsEachReachableObjectOnce) {
  Mutator& m = Start();
  const Local old(m, m.New<Anchor>(NewNode(m, 0), uint64_t{0}));
  const Local large(m, m.NewArray<Nodes>(kLargeLength));
  m.Store(large, 0, old->node.get());
  m.Store(large, 1, old->node.get());
  NewNode(m, 1);
  std::multiset<void*> seen;
  ForEachObject(
      m,
      [](void* object, void* context) {
        static_cast<std::multiset<void*>*>(context)->insert(object);
      },
      &seen);
  EXPECT_EQ(seen, (std::multiset<void*>{old.get(), large.get(), old->node.get()}));
}

TEST_P(ShapesTest, AHostThatPollsIsCollectedThereAndNowhereElse) {
  Host host = LowBitHost();
  host.collects_at_safepoints = true;
  Mutator& m = Start("", host);
  for (int round = 0; round < 40; ++round) {
    const uint64_t before = collections();
    Node* list = nullptr;  // No root.
    for (int64_t i = 0; i < 50'000; ++i) list = NewNode(m, i, list);
    ASSERT_TRUE(IsList(list, 50'000));
    ASSERT_EQ(collections(), before);
    m.Safepoint();
  }
  EXPECT_LT(stats().peak_committed_bytes, 32 * kMiB);
}

TEST_F(ShapeCostTest, AMinorCollectionVisitsOnlyTheSlotsThatWereStoredInto) {
  Mutator& m = Start();
  std::vector<Node*> items(100'000);
  const Local owner(m, m.New<Buffer>(&items));
  m.Collect();
  Node* const node = NewNode(m, 7);
  m.StoreInSlot(owner, items[500], node);
  items[600] = node;  // With no barrier, to show that it is not visited.
  m.Collect(Collection::kMinor);
  EXPECT_NE(items[500], node);
  EXPECT_EQ(items[600], node);
  items[600] = nullptr;
  m.Collect(Collection::kMinor);
  EXPECT_TRUE(IsPromoted(heap(), items[500], 7));
}

TEST_F(ShapeCostTest, ShortLivedLargeArraysNeedNoMajorCollection) {
  Mutator& m = Start();
  const Local anchor(m, m.New<Cell>());
  m.Collect();
  Nodes* const kept = m.NewArray<Nodes>(kLargeLength);
  m.Store(anchor->head, Ref(kept));
  Node* const node = NewNode(m, 7);
  m.Store(kept, 0, node);
  for (int i = 0; i < 1000; ++i) ASSERT_NE(m.NewArray<Bytes>(100 * kKiB), nullptr);
  EXPECT_EQ(stats().major_collections, 1);
  EXPECT_LT(stats().peak_committed_bytes, 16 * kMiB);
  EXPECT_TRUE(IsPromoted(heap(), Elements(kept)[0], 7));
  EXPECT_TRUE(IsSound(heap()));
}

TEST_F(ShapeCostTest, AnArrayOfMoreSlotsThanAPauseShouldScanIsBornOld) {
  const auto dies_young = [&](const char* options) {
    Mutator& m = Start(options);
    EXPECT_NE(m.NewArray<Nodes>(kMiB / sizeof(Word)), nullptr);
    m.Collect(Collection::kMinor);
    return stats().live_bytes == 0;
  };
  EXPECT_TRUE(dies_young(""));
  EXPECT_FALSE(dies_young("pause_target=1ms"));
}

TEST_F(ShapeCostTest, TheEntriesOfAnOldTableStayTogetherWithTheirParts) {
  Mutator& m = Start();
  const Local table(m, m.NewArray<Nodes>(4));
  m.Collect();
  for (size_t i = 0; i < 4; ++i) m.Store(table, i, NewList(m, 3));
  m.Collect(Collection::kMinor);
  for (const Node* entry : Elements(table)) {
    EXPECT_TRUE(IsList(entry, 3));
    EXPECT_EQ(Ref(entry->next->next) - Ref(entry), 2 * kNodeBytes);
  }
}

TEST_F(ShapeCostTest, ASmallHeapRunsItsFinalizersThoughAllElseDiesYoung) {
  Mutator& m = Start();
  Local node(m, NewNode(m, 0));
  m.AddFinalizer(node, [](Mutator&, void*, void*) {});
  m.Collect();
  node = nullptr;
  for (int i = 0; i < 3000; ++i) ASSERT_NE(m.NewArray<Bytes>(kMiB), nullptr);
  EXPECT_EQ(m.RunFinalizers(), 1);
}

// Each node that leaves the queue still points at the next.
TEST_F(ShapeCostTest, DeadOldNodesStopKeepingAQueueAlive) {
  Mutator& m = Start("", LowBitHost(), {.counts_time = true});
  Local head(m, NewNode(m, 0));
  Local tail(m, head.get());
  const auto push = [&] {
    Node* const node = NewNode(m, 0);
    m.Store(tail->next, node);
    tail = node;
  };
  for (int i = 0; i < 100; ++i) push();
  m.Collect();
  const auto majors_in = [&](size_t bytes) {
    const uint64_t majors = stats().major_collections;
    for (size_t i = 0; i < bytes / kNodeBytes; ++i, head = head->next) push();
    return stats().major_collections - majors;
  };
  EXPECT_GT(majors_in(128 * kMiB), 0);
  EXPECT_EQ(majors_in(64 * kMiB), 0);
}

}  // namespace
}  // namespace tenure::test
