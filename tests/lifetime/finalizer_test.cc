// What happens when an object dies: finalizers, release hooks and the external bytes they return.
#include <algorithm>
#include <csetjmp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/support.h"

namespace tenure::test {
namespace {

using Log = std::vector<int64_t>;

// Logs the value of a Node.
void Record(Mutator& /*m*/, void* node, void* log) {
  static_cast<Log*>(log)->push_back(static_cast<Node*>(node)->value);
}

struct Resource : ArrayOf<kFirstFreeId, uint8_t> {
  Resource(Log* releases, int64_t number, size_t bytes = 0)
      : log(releases), id(number), external_bytes(bytes) {}
  static auto Describe() { return Layout<Resource>("Resource"); }
  size_t Release() {
    log->push_back(id);
    return external_bytes;
  }
  Log* log;
  int64_t id;
  size_t external_bytes;
};

struct Sharer {
  static constexpr TypeId kTypeId = kFirstFreeId + 1;
  static constexpr bool kRelocatable = true;
  static auto Describe() { return Layout<Sharer>("Sharer").Field("node", &Sharer::node); }
  Field<Node*> node;
  std::shared_ptr<int> shared;
};

class EndOfLifeTest : public ModeTest {
 protected:
  Mutator& StartWith(const std::string& options = "check=1") {
    Mutator& m = Start(options);
    Require(heap().Register<Resource, Sharer>());
    log_.clear();
    return m;
  }
  void TearDown() override { DestroyHeap(); }  // Which may still write to the log.

  Log* log() { return &log_; }
  Log SortedLog() {
    std::sort(log_.begin(), log_.end());
    return log_;
  }

 private:
  Log log_;
};

using FinalizerTest = EndOfLifeTest;
TENURE_TEST_IN_EVERY_MODE(FinalizerTest);

TEST_P(FinalizerTest, RunsOnlyWhenAskedNewestFirstAndOncePerRegistration) {
  Mutator& m = StartWith();
  Local kept(m, NewNode(m, 9));
  m.AddFinalizer(kept, Record, log());
  Node* nodes[] = {NewNode(m, 0), NewNode(m, 1), NewNode(m, 2)};
  for (const int i : {1, 0, 2, 1}) EXPECT_TRUE(m.AddFinalizer(nodes[i], Record, log()));
  for (int i = 0; i < 3; ++i) {
    m.Collect(i < 2 ? Collection::kMinor : Collection::kMajor);
    EXPECT_EQ(m.pending_finalizers(), 4U);
  }
  EXPECT_EQ(m.RunFinalizers(0), 0U);
  EXPECT_EQ(*log(), Log());
  EXPECT_EQ(m.RunFinalizers(1), 1U);
  EXPECT_EQ(m.RunFinalizers(), 3U);
  m.Collect();
  EXPECT_EQ(m.RunFinalizers(), 0U);
  EXPECT_EQ(*log(), (Log{1, 2, 0, 1}));
  EXPECT_EQ(stats().live_bytes, kNodeBytes);
}

TEST_P(FinalizerTest, OrderHoldsAcrossAgesAndCollections) {
  Mutator& m = StartWith();
  Local nodes(m, m.NewArray<Nodes>(6));
  for (int i = 0; i < 6; ++i) {
    m.Store(nodes, i, NewNode(m, i));
    m.AddFinalizer(Elements(nodes)[i], Record, log());
    m.Collect(Collection::kMinor);
  }
  for (const int i : {5, 1, 4, 0, 3, 2}) {
    m.Store(nodes, i, nullptr);
    m.Collect(i % 2 == 0 ? Collection::kMajor : Collection::kMinor);
  }
  m.RunFinalizers();
  EXPECT_EQ(*log(), (Log{5, 4, 3, 2, 1, 0}));
}

TEST_P(FinalizerTest, SeesAllThatItsObjectReachesInAnySpace) {
  for (const size_t length : {size_t{1}, kLargeLength}) {
    for (int age = 0; age < 3; ++age) {
      Mutator& m = StartWith();
      {
        Local array(m, m.NewArray<Nodes>(length));
        m.AddFinalizer(array, [](Mutator&, void* object, void*) {
          EXPECT_TRUE(IsList(Elements(static_cast<Nodes*>(object))[0], 50));
        });
        for (int i = 0; i < age; ++i) m.Collect(Collection::kMinor);
        m.Store(array, 0, NewList(m, 50));
      }
      for (int i = 0; i < 4; ++i) m.Collect(i % 2 == 0 ? Collection::kMinor : Collection::kMajor);
      EXPECT_EQ(m.RunFinalizers(), 1U);
    }
  }
}

TEST_P(FinalizerTest, RevivedObjectIsFinalizedAgainOnlyIfItAsks) {
  Mutator& m = StartWith();
  Local anchor(m, m.New<Anchor>());
  const FinalizerCallback revive = [](Mutator& mutator, void* object, void* holder) {
    mutator.Store(static_cast<Anchor*>(holder), &Anchor::node, static_cast<Node*>(object));
  };
  m.AddFinalizer(NewList(m, 3), revive, anchor.get());
  for (int life = 0; life < 3; ++life) {
    m.Collect(life == 0 ? Collection::kMinor : Collection::kMajor);
    ASSERT_EQ(m.RunFinalizers(), 1U);
    m.Collect();
    ASSERT_TRUE(IsList(anchor->node, 3));
    if (life < 2) m.AddFinalizer(anchor->node, revive, anchor.get());
    m.Store(anchor, &Anchor::node, nullptr);
  }
  m.Collect();
  EXPECT_EQ(m.pending_finalizers(), 0U);
}

TEST_P(FinalizerTest, ChainIsFreedWithinTwoFullCollections) {
  Mutator& m = StartWith("");
  {
    Local list(m, NewList(m, 1000));
    for (Node* node = list; node != nullptr; node = node->next) m.AddFinalizer(node, Record, log());
    m.Collect();
  }
  m.Collect();
  EXPECT_EQ(m.RunFinalizers(), 1000U);
  m.Collect();
  EXPECT_EQ(stats().live_bytes, 0U);
}

// Does all that a finalizer may: allocates, collects, runs others and asks for another.
void Busy(Mutator& m, void* object, void* log) {
  Local node(m, static_cast<Node*>(object));
  m.AddFinalizer(NewNode(m, node->value + 100), node->value < 100 ? Busy : Record, log);
  m.Collect(node->value % 2 == 0 ? Collection::kMinor : Collection::kMajor);
  m.RunFinalizers(1);
  Record(m, node, log);
}

TEST_P(FinalizerTest, MayAllocateCollectAndRunOthers) {
  Mutator& m = StartWith();
  for (int i = 0; i < 3; ++i) m.AddFinalizer(NewNode(m, i), Busy, log());
  do m.Collect();
  while (m.RunFinalizers() != 0);
  EXPECT_EQ(SortedLog(), (Log{0, 1, 2, 100, 101, 102, 200, 201, 202}));
}

TEST_P(FinalizerTest, TeardownRunsEachOnceAndEndsThoughTheyAskForMore) {
  Mutator& m = StartWith();
  m.AddFinalizer(NewNode(m, 0), Busy, log());
  m.Collect();  // One is queued, and the rest are not.
  for (int i = 1; i < 5; ++i) m.AddFinalizer(NewNode(m, i), Busy, log());
  DestroyHeap();
  EXPECT_EQ(SortedLog(), (Log{0, 1, 2, 3, 4}));
}

TEST_P(FinalizerTest, FinalizeAllIncludesLiveObjectsAndLeavesTheHeapUsable) {
  Mutator& m = StartWith();
  Local list(m, NewList(m, 2));
  m.AddFinalizer(list->next, Record, log());
  m.Collect();
  m.AddFinalizer(list, Record, log());
  m.FinalizeAll();
  EXPECT_EQ(*log(), (Log{1, 0}));
  EXPECT_FALSE(m.AddFinalizer(list, Record, log()));
  m.Collect();
  EXPECT_TRUE(IsList(list, 2));
}

[[gnu::noinline]] bool RunCatchingAJump(Mutator& m, std::jmp_buf& target) {
  if (setjmp(target) != 0) return true;
  m.RunFinalizers();
  return false;
}

TEST_P(FinalizerTest, LongjmpOutOfOneLosesNoOtherAndRepeatsNone) {
  Mutator& m = StartWith();
  std::jmp_buf target;
  m.AddFinalizer(NewNode(m, 0), Record, log());
  m.AddFinalizer(
      NewNode(m, 1),
      [](Mutator&, void*, void* to) { std::longjmp(*static_cast<std::jmp_buf*>(to), 1); }, &target);
  m.AddFinalizer(NewNode(m, 2), Record, log());
  m.Collect();
  EXPECT_TRUE(RunCatchingAJump(m, target));
  m.Collect();
  EXPECT_EQ(stats().live_bytes, kNodeBytes);
  EXPECT_FALSE(RunCatchingAJump(m, target));
  EXPECT_EQ(*log(), (Log{2, 0}));
}

using ReleaseTest = EndOfLifeTest;
TENURE_TEST_IN_EVERY_MODE(ReleaseTest);

TEST_P(ReleaseTest, RunsOnceInTheCollectionThatFindsItsObjectDead) {
  for (const char* options : {"check=1", "check=0"}) {
    Mutator& m = StartWith(options);
    Local kept(m, m.NewArray<Words>(4));
    for (int i = 0; i < 4; ++i) {
      m.Store(kept, i, Ref(m.NewArray<Resource>(i == 3 ? 20 * kKiB : 0, log(), i)));
    }
    for (int i = 0; i < 2; ++i) {
      m.Store(kept, i, Word{0});
      m.Collect(Collection::kMinor);
      EXPECT_EQ(std::ssize(*log()), i + 1);
    }
    m.Collect();
    kept = nullptr;
    m.Collect(Collection::kMinor);
    EXPECT_EQ(log()->size(), generational() ? 2U : 4U);
    for (int i = 0; i < 2; ++i) m.Collect();
    EXPECT_EQ(SortedLog(), (Log{0, 1, 2, 3}));
  }
}

TEST_P(ReleaseTest, WaitsForFinalizersAtTeardownToo) {
  Mutator& m = StartWith();
  const FinalizerCallback finalize = [](Mutator& mutator, void* object, void* log) {
    static_cast<Log*>(log)->push_back(-static_cast<Resource*>(object)->id);
    static_cast<void>(mutator.NewArray<Resource>(0, static_cast<Log*>(log), 7));
  };
  m.AddFinalizer(m.NewArray<Resource>(0, log(), 1), finalize, log());
  m.Collect();
  m.Collect();
  EXPECT_EQ(*log(), Log());
  m.RunFinalizers();
  m.Collect();
  EXPECT_EQ(SortedLog(), (Log{-1, 1, 7}));

  log()->clear();
  m.AddFinalizer(m.NewArray<Resource>(0, log(), 2), finalize, log());
  DestroyHeap();
  EXPECT_EQ(log()->at(0), -2);
  EXPECT_EQ(SortedLog(), (Log{-2, 2, 7}));
}

TEST_P(ReleaseTest, RunsForAConstructedObjectWhoseAllocationFails) {
  Mutator& m = StartWith("heap_limit=2M");
  m.AddExternalBytes(30);
  EXPECT_EQ(m.NewArray<Resource>(SIZE_MAX / 4, log(), 1, 10), nullptr);
  Local<Node*> list(m);
  GrowList(m, list);
  EXPECT_EQ(m.NewArray<Resource>(kMiB, log(), 2, 10), nullptr);
  EXPECT_EQ(m.NewArray<Resource>(4 * kKiB, log(), 3, 10), nullptr);
  EXPECT_EQ(*log(), (Log{1, 2, 3}));
  EXPECT_EQ(stats().external_bytes, 0U);
}

TEST_P(ReleaseTest, DestructorOfARelocatableTypeRunsOnceHoweverOftenItMoves) {
  const auto shared = std::make_shared<int>(0);
  Mutator& m = StartWith("stress=1,check=1");
  {
    Local kept(m, m.NewArray<Words>(20));
    for (int i = 0; i < 40; ++i) m.Store(kept, i % 20, Ref(m.New<Sharer>(NewNode(m, i), shared)));
    m.Collect();
    EXPECT_EQ(shared.use_count(), 21);
    EXPECT_EQ(As<Sharer>(Elements(kept)[0])->node->value, 20);
  }
  DestroyHeap();
  EXPECT_EQ(shared.use_count(), 1);
}

TEST_P(ReleaseTest, MayReleaseTheRootsThatItsObjectOwns) {
  struct Roots {
    Handle<Node*> handle;
    RootRange<Node*>* range;
  };
  Mutator& m = StartWith();
  const ReleaseCallback release = [](void* object, void* mutator) {
    static_cast<Roots*>(object)->handle.Release(*static_cast<Mutator*>(mutator));
    delete static_cast<Roots*>(object)->range;
    return size_t{0};
  };
  const Type type = Register(
      {.name = "Roots", .fixed_bytes = sizeof(Roots), .release = release, .release_context = &m});
  Node* slot = NewNode(m, 0);
  Node** const top = &slot + 1;
  const auto new_owner = [&] {
    void* owner = m.Allocate(type);
    *static_cast<Roots*>(owner) = {Handle(m, slot), new RootRange(m, "owned", &slot, &top)};
  };
  new_owner();
  m.Collect(Collection::kMinor);
  m.Collect();
  EXPECT_EQ(stats().live_bytes, 0U);
  slot = nullptr;
  new_owner();
  DestroyHeap();  // The roots must outlast the hooks.
}

TEST_P(ReleaseTest, OutstandingExternalBytesStayBounded) {
  // With a window, wrappers die old.
  for (const size_t window : {1, 8}) {
    for (const char* options : {"", "heap_limit=16M", "heap_limit=4G"}) {
      Mutator& m = StartWith(options);
      Local recent(m, m.NewArray<Words>(window));
      uint64_t peak = 0;
      for (size_t i = 0; i < 10'000; ++i) {
        m.AddExternalBytes(4 * kMiB);
        m.Store(recent, i % window, Ref(m.NewArray<Resource>(0, log(), i, 4 * kMiB)));
        ASSERT_EQ(stats().external_bytes, (i + 1 - log()->size()) * 4 * kMiB);
        peak = std::max(peak, stats().external_bytes);
      }
      EXPECT_LE(peak, 256 * kMiB) << options;
      EXPECT_LT(collections(), 10'000U) << options;
    }
  }
}

TEST_P(ReleaseTest, ExternalBytesBringOnACollectionEvenForInlineAllocation) {
  Mutator& m = StartWith("");
  ASSERT_TRUE(Churn(m, kKiB));
  m.AddExternalBytes(1024 * kMiB);
  m.AddExternalBytes(-24 * static_cast<ptrdiff_t>(kMiB));
  EXPECT_EQ(stats().external_bytes, 1000 * kMiB);
  EXPECT_EQ(collections(), 0U);
  ASSERT_TRUE(Churn(m, kKiB));
  EXPECT_GE(collections(), 1U);
  EXPECT_LE(collections(), 2U) << "bytes that stay alive count only once";
}

}  // namespace
}  // namespace tenure::test
