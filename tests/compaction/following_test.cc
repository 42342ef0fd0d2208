// Everything that refers to an old object follows it when it moves, in one pause or in steps.
#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "heap/heap_impl.h"
#include "heap/slow_path.h"
#include "tests/support/support.h"

namespace tenure::test {
namespace {

using Weak = WeakRef<kFirstFreeId, Node*>;
using Pair = Ephemeron<kFirstFreeId + 1, Node*, Node*>;

// As a closed upvalue does, it points at its own field. It is longer than a few cards.
struct Closed {
  static constexpr TypeId kTypeId = kFirstFreeId + 2;
  static auto Describe() { return Layout<Closed>("Closed").Field("self", &Closed::self); }
  void Trace(Tracer& tracer) { tracer.VisitInterior(*const_cast<Closed**>(self.address()), place); }
  int64_t* place;
  int64_t values[40];
  Field<Closed*> self;
};

struct Owner {
  static constexpr TypeId kTypeId = kFirstFreeId + 3;
  static auto Describe() { return Layout<Owner>("Owner"); }
  size_t Release() {
    *released_at = this;
    return 0;
  }
  void** released_at;
};

struct Way {
  const char* options;
  Collection collection;
};

class FollowingTest : public HeapTest, public testing::WithParamInterface<Way> {
 protected:
  Mutator& StartMoving() {
    Mutator& m = Start(std::string("address_space=512M,") + GetParam().options, LowBitHost(),
                       {.always_compacts = true, .counts_time = true});
    Require(heap().Register<Weak, Pair, Closed, Owner>());
    return m;
  }

  // A scope that has filled the nursery allocates old, even in `semispace`.
  template <class T, class... Args>
  T* MakeOld(const Args&... args) {
    Mutator& m = heap().mutator();
    const NoCollectScope scope(m);
    while (heap().SpaceOf(m.NewArray<Bytes>(4000)) == Space::kYoung) {
    }
    while (heap().SpaceOf(m.NewArray<Bytes>(0)) == Space::kYoung) {
    }
    return m.New<T>(args...);
  }
  Node* NewOld(int64_t value) { return MakeOld<Node>(nullptr, value); }

  void Compact() {
    heap().mutator().Collect(GetParam().collection);
    while (heap().mutator().CollectFor({})) {
    }
    EXPECT_TRUE(IsSound(heap()));
  }
};
INSTANTIATE_TEST_SUITE_P(
    , FollowingTest,
    testing::Values(Way{"", Collection::kMajor}, Way{"check=1", Collection::kMajor},
                    Way{"mode=semispace", Collection::kMajor},
                    Way{"pause_target=1us", Collection::kIncremental},
                    Way{"pause_target=1us,check=1", Collection::kIncremental}));

TEST_P(FollowingTest, FieldsAndRoots) {
  Mutator& m = StartMoving();
  const Local node(m, NewOld(1));
  const uint32_t hash = m.IdentityHash(node);
  const Local holder(m, NewNode(m, 2, node));
  const Local anchor(m, m.New<Anchor>(node));
  const Local large(m, m.NewArray<Words>(20 * kLargeLength));
  m.Store(large, 20 * kLargeLength - 1, Ref(node));
  std::vector<Node*> native = {node};
  const Local buffer(m, m.New<Buffer>(&native));
  const Handle handle(m, node);
  Node* stack[] = {node};
  Node** const top = stack + 1;
  RootRange range(m, "fiber", stack, &top);
  RootRange overlap(m, "the same again", stack, &top);
  range.Suspend();
  overlap.Suspend();

  for (int round = 0; round < 3; ++round) {
    const Node* before = node;
    Compact();
    ASSERT_NE(node.get(), before);
    EXPECT_TRUE(IsPromoted(heap(), node, 1));
    EXPECT_EQ(m.IdentityHash(node), hash);
    for (const Node* each :
         {holder->next.get(), anchor->node.get(), As<Node>(Elements(large).back()), native[0],
          handle.Get(m), stack[0]}) {
      EXPECT_EQ(each, node.get());
    }
  }
}

TEST_P(FollowingTest, WeakEdgesAndTheEmbeddersTables) {
  Mutator& m = StartMoving();
  const Local key(m, NewOld(1));
  const Local weak(m, m.New<Weak>(key));
  Node* value = NewOld(2);
  const Local pair(m, m.New<Pair>(key, value));
  Node* interned = key;
  const CallbackId id = heap().AddAfterTraceCallback(
      [](const Liveness& liveness, void* entry) {
        EXPECT_TRUE(liveness.Update(*static_cast<Node**>(entry)));
      },
      &interned);
  const Node* before = key;
  Compact();
  ASSERT_NE(key.get(), before);
  EXPECT_EQ(weak->Get(m), key.get());
  EXPECT_EQ(pair->Key(m), key.get());
  EXPECT_TRUE(IsPromoted(heap(), pair->Value(m), 2));
  EXPECT_EQ(interned, key.get());
  heap().RemoveCallback(id);
}

TEST_P(FollowingTest, FinalizersAndReleaseHooks) {
  Mutator& m = StartMoving();
  void* released_at = nullptr;
  Local owner(m, MakeOld<Owner>(&released_at));
  Local node(m, NewOld(7));
  int64_t finalized = 0;
  m.AddFinalizer(
      node,
      [](Mutator&, void* object, void* result) {
        *static_cast<int64_t*>(result) = static_cast<Node*>(object)->value;
      },
      &finalized);
  Compact();
  const void* last_address = owner.get();
  owner = nullptr;
  node = nullptr;
  Compact();
  Compact();  // This one moves it in the queue.
  EXPECT_EQ(released_at, last_address);
  EXPECT_EQ(m.RunFinalizers(), 1);
  EXPECT_EQ(finalized, 7);
}

TEST_P(FollowingTest, APointerIntoItself) {
  Mutator& m = StartMoving();
  const Local closed(m, MakeOld<Closed>());
  m.Store(closed->self, closed);
  closed->place = &closed->values[30];
  const Closed* before = closed;
  Compact();
  ASSERT_NE(closed.get(), before);
  EXPECT_EQ(closed->place, &closed->values[30]);
}

TEST_P(FollowingTest, PinnedAndNonMovingObjectsStayAndTheirNeighboursLeave) {
  Mutator& m = StartMoving();
  const Local anchor(m, m.New<Anchor>());
  const Local pinned(m, m.Pin(NewOld(1)));
  const Local neighbour(m, NewOld(2));
  const std::tuple before(anchor.get(), pinned.get());
  const Node* neighbour_before = neighbour;
  Compact();
  EXPECT_EQ(std::tuple(anchor.get(), pinned.get()), before);
  EXPECT_NE(neighbour.get(), neighbour_before);
}

// Each copies the reference to a place that the walk may have passed, and returns how to read it.
struct Places {
  Mutator& m;
  Local<Nodes*>& array;
  Local<Buffer*>& buffer;
  Local<Node*>& node;
  Local<Word>& other;
};
struct Copier {
  const char* name;
  void (*copy)(const Places& places, Node* target);
  Node* (*read)(const Places& places);
};

struct Wide : ArrayOf<kFirstFreeId + 4, Word> {
  static auto Describe() { return Layout<Wide>("Wide").Field("node", &Wide::node); }
  explicit Wide(Node* first) : node(first) {}
  Field<Node*> node;
};

Node* ReadNative(const Places& p) { return p.buffer->items->front(); }

const Copier kCopiers[] = {
    {"an old array", [](const Places& p, Node* target) { p.m.Store(p.array, 0, target); },
     [](const Places& p) { return Elements(p.array)[0].get(); }},
    {"a young object", [](const Places& p, Node* target) { p.node = NewNode(p.m, 0, target); },
     [](const Places& p) { return p.node->next.get(); }},
    {"a new non-moving object",
     [](const Places& p, Node* target) { p.other = Ref(p.m.New<Anchor>(target)); },
     [](const Places& p) { return As<Anchor>(p.other)->node.get(); }},
    {"a new large object",
     [](const Places& p, Node* target) { p.other = Ref(p.m.NewArray<Wide>(kLargeLength, target)); },
     [](const Places& p) { return As<Wide>(p.other)->node.get(); }},
    {"a native buffer",
     [](const Places& p, Node* target) { p.m.StoreIn(p.buffer, p.buffer->items->front(), target); },
     ReadNative},
    {"an open upvalue",
     [](const Places& p, Node* target) { p.m.StoreAt(p.buffer->items->data(), target); },
     ReadNative},
};

using StepsTest = HeapTest;

// The list spans several blocks, which move in different pauses.
TEST_F(StepsTest, AReferenceThatIsCopiedBetweenAnyTwoStepsFollows) {
  constexpr size_t kLength = 8000;
  for (const Copier& copier : kCopiers) {
    bool is_compacting = true;
    int steps = 0;
    for (; is_compacting; ++steps) {
      SCOPED_TRACE(testing::Message() << copier.name << ", after " << steps << " steps");
      Mutator& m = Start("pause_target=1us,address_space=512M", LowBitHost(),
                         {.always_compacts = true, .counts_time = true});
      Require(heap().Register<Wide>());
      std::vector<Node*> native(1);
      Local array(m, m.NewArray<Nodes>(kLargeLength));
      Local buffer(m, m.New<Buffer>(&native));
      const Local list(m, NewList(m, kLength));
      Local<Node*> node(m);
      Local<Word> other(m);
      const Places places = {m, array, buffer, node, other};
      m.Collect();
      m.Collect(Collection::kIncremental);
      while (!internal::MutatorImpl::HeapOf(m).spaces.is_compacting) ASSERT_TRUE(m.CollectFor({}));
      for (int i = 0; i < steps; ++i) is_compacting = is_compacting && m.CollectFor({});

      const auto middle = [&] {
        Node* at = list;
        for (size_t i = 0; i < kLength / 2; ++i) at = at->next;
        return at;
      };
      copier.copy(places, middle());
      while (m.CollectFor({})) {
      }
      ASSERT_EQ(copier.read(places), middle());
      ASSERT_TRUE(IsList(list, kLength));
    }
    EXPECT_GT(steps, 5);
  }
}

TEST_F(StepsTest, AFibersStackIsStillFoundAfterItsOwnerHasMoved) {
  Mutator& m = Start("", LowBitHost(), {.always_compacts = true});
  std::vector<Node*> stack(1);
  const Local fiber(m, m.New<Buffer>(&stack));
  for (int round = 0; round < 3; ++round) {
    m.StoreAt(stack.data(), NewNode(m, round));
    m.Collect();
    ASSERT_TRUE(IsPromoted(heap(), stack[0], round));
  }
}

class FragmentedTest : public HeapTest {};

TEST_F(FragmentedTest, ACompactionForRoomFirstEndsACycleThatHasBegun) {
  Mutator& m =
      Start("pause_target=1us", LowBitHost(), {.always_compacts = true, .counts_time = true});
  const Local list(m, NewList(m, 10'000));
  m.Collect();
  m.Collect(Collection::kIncremental);
  ASSERT_TRUE(internal::LockedHeap(m)->collector.is_in_cycle());
  internal::OnSlowPath(internal::MutatorImpl::Of(m), "a test", [](internal::SlowPath& path) {
    path.Poll({internal::Demand::kFragmented});
    return true;
  });
  EXPECT_FALSE(internal::LockedHeap(m)->collector.is_in_cycle());
  EXPECT_TRUE(IsList(list, 10'000));
}

}  // namespace
}  // namespace tenure::test
