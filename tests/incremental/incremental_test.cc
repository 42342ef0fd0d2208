// A cycle does its work in bounded steps, and weak slots, finalizers and hooks hold at each.
#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "tests/incremental/fixture.h"
#include "tests/support/support.h"

namespace tenure::test {
namespace {

using namespace std::chrono_literals;

// Adds one to the counter whose address it holds.
size_t CountRelease(void* object, void* /*context*/) {
  ++callbacks;
  ++**static_cast<int**>(object);
  return 0;
}

class IncrementalTest : public StepsTest {
 protected:
  std::vector<int> NewOwners(size_t count, std::vector<Handle<void*>>& kept) {
    const Type type = Register({.name = "Owner", .fixed_bytes = 8, .release = CountRelease});
    std::vector<int> releases(count);
    for (int& counter : releases) {
      void* owner = heap().mutator().Allocate(type);
      *static_cast<int**>(owner) = &counter;
      kept.emplace_back(heap().mutator(), owner);
    }
    return releases;
  }
};
TENURE_TEST_IN_MODES(IncrementalTest, Mode::kGenerational, Mode::kMarkSweep);

TEST_P(IncrementalTest, ACycleFreesGarbageAndAFullCollectionCanInterruptIt) {
  Mutator& m = StartSmallSteps();
  AtEveryStep([&](size_t steps) {
    Local<Node*> garbage(m, NewList(m, 50));
    const Local kept(m, NewList(m, 20));
    m.Collect();
    garbage = nullptr;
    Begin();
    Finish();
    EXPECT_EQ(stats().live_bytes, 20 * kNodeBytes);

    garbage = NewList(m, 20);
    m.Collect();
    BeginAndStopAt(steps);
    garbage = nullptr;
    m.Collect();
    EXPECT_EQ(stats().live_bytes, 20 * kNodeBytes);
    EXPECT_FALSE(m.CollectFor(0ns));
  });
}

// Each test of bounded work has far more to do than this.
constexpr size_t kMostPerStep = 1000;
constexpr size_t kMany = 30 * kMostPerStep;

// E6.
TEST_P(IncrementalTest, ALongListThatTurnsUpAsMarkingEndsIsStillMarkedInSteps) {
  Mutator& m = StartSmallSteps();
  size_t times_read = 0;
  AtEveryStep([&](size_t steps) {
    Local<Probe*> list(m);
    for (size_t i = 0; i < kMany; ++i) list = m.New<Probe>(list);
    const Local watcher(m, m.New<Watcher>(list, Int(0)));
    m.Collect();
    list = nullptr;
    BeginAndStopAt(steps);
    list = static_cast<Probe*>(m.LoadWeak(watcher->pointer, nullptr));
    EXPECT_LE(Finish().most_callbacks, kMostPerStep);
    if (list.get() == nullptr) return;
    ++times_read;
    EXPECT_GT(stats().live_bytes, kMany * sizeof(Probe));
  });
  EXPECT_GE(times_read, 2);
}

TEST_P(IncrementalTest, ALargeArrayIsMarkedInSteps) {
  Mutator& m = StartSmallSteps();
  const Local array(m, m.NewArray<Nodes>(10 * kMany));
  m.Collect();
  Begin();
  EXPECT_GE(Finish().steps, 10 * kMany / kMostPerStep / 4);
}

TEST_P(IncrementalTest, HandlesAndSuspendedRangesAreReadInSteps) {
  Mutator& m = StartSmallSteps();
  std::vector<Node*> stack(kMany);
  Node** const top = stack.data() + kMany;
  RootRange<Node*> range(m, "fiber", stack.data(), &top);
  for (Node*& slot : stack) {
    static_cast<void>(Handle(m, NewNode(m, 0)));
    slot = NewNode(m, 0);
  }
  range.Suspend();
  m.Collect();
  const uint64_t roots = stats().roots_visited;
  Begin();
  EXPECT_LE(stats().roots_visited - roots, kMostPerStep);
  EXPECT_LE(Finish().most_roots, kMostPerStep);
  EXPECT_EQ(stats().live_bytes, 2 * kMany * kNodeBytes);
}

TEST_P(IncrementalTest, WeakSlotsAreClearedInStepsButReadAsClearedAtOnce) {
  constexpr size_t kCount = 3 * kMostPerStep;
  Mutator& m = StartSmallSteps();
  const Local watchers(m, m.NewArray<Words>(kCount));
  const Local kept(m, m.NewArray<Words>(kCount));
  for (size_t i = 0; i < kCount; ++i) {
    m.Store(kept, i, Ref(NewPattern(m, i < 4 ? 9 * kKiB : 8)));
    const Word target = Elements(kept)[i];
    m.Store(watchers, i, Ref(m.New<Watcher>(As<void>(target), target)));
  }
  m.Collect();
  for (size_t i = 1; i < kCount; i += 2) m.Store(kept, i, Int(0));
  const auto watcher = [&](size_t i) { return As<Watcher>(Elements(watchers)[i]); };

  Begin();
  while (m.LoadWeak(watcher(1)->pointer, nullptr) != nullptr) ASSERT_TRUE(Step());
  for (size_t i = 0; i < kCount; ++i) {
    const Word target = Elements(kept)[i];
    ASSERT_EQ(m.LoadWeak(watcher(i)->tagged, Int(0)), target) << i;
    ASSERT_EQ(m.LoadWeak(watcher(i)->pointer, nullptr), As<void>(target)) << i;
  }
  const auto uncleared = [&] {
    size_t count = 0;
    for (size_t i = 1; i < kCount; i += 2) count += watcher(i)->pointer != nullptr ? 1 : 0;
    return count;
  };
  EXPECT_GT(uncleared(), kCount / 4);
  EXPECT_LE(Finish().most_callbacks, kMostPerStep);
  EXPECT_EQ(uncleared(), 0);
}

TEST_P(IncrementalTest, AnEphemeronLosesKeyAndValueTogetherAndTakesNoNewValue) {
  Mutator& m = StartSmallSteps("check=1");
  AtEveryStep([&](size_t steps) {
    const Local value(m, NewNode(m, 1));
    Local key(m, NewNode(m, 0));
    const Local pair(m, m.New<Pair>(key, value));
    m.Collect();
    key = nullptr;
    BeginAndStopAt(steps);
    EXPECT_EQ(pair->Value(m), pair->Key(m) != nullptr ? value.get() : nullptr);
    Node* young = NewNode(m, 2);
    pair->SetValue(m, young);
    Finish();
    EXPECT_EQ(pair->Key(m), nullptr);
    EXPECT_EQ(pair->Value(m), nullptr);
  });
}

TEST_P(IncrementalTest, AnEphemeronThatIsGivenALiveKeyKeepsItsValue) {
  Mutator& m = StartSmallSteps();
  const Local live_key(m, NewList(m, 24));
  AtEveryStep([&](size_t steps) {
    const Local pair(m, m.New<WidePair>());
    Local first_key(m, NewNode(m, 0));
    m.Store(pair->key, first_key);
    m.Store(pair, &WidePair::value, NewList(m, kHiddenLength));
    m.Collect();
    first_key = nullptr;
    BeginAndStopAt(steps);
    const bool has_value = m.LoadWeak(pair->value, nullptr) != nullptr;
    if (has_value) m.Store(pair->key, live_key);
    Finish();
    EXPECT_TRUE(IsList(pair->value, has_value ? kHiddenLength : 0));
  });
}

TEST_P(IncrementalTest, AnEphemeronWhoseKeyIsDroppedWithNoBarrierKeepsItsValue) {
  Mutator& m = StartSmallSteps();
  const Local ballast(m, NewList(m, 24));
  AtEveryStep([&](size_t steps) {
    const Local pair(m, m.New<WidePair>());
    Local key(m, NewNode(m, 0));
    m.Store(pair->key, key);
    m.Store(pair, &WidePair::value, NewList(m, kHiddenLength));
    m.Collect();
    key = nullptr;
    BeginAndStopAt(steps);
    const bool has_value = m.LoadWeak(pair->value, nullptr) != nullptr;
    if (has_value) m.Store(pair->key, nullptr);
    Finish();
    EXPECT_TRUE(IsList(pair->value, has_value ? kHiddenLength : 0));
  });
}

TEST_P(IncrementalTest, AShuffledChainOfEphemeronsTakesLinearWork) {
  Mutator& m = StartSmallSteps();
  std::vector<size_t> order(kMany);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(kMany));
  const Local pairs(m, m.NewArray<Words>(kMany));
  Local head(m, NewNode(m, 0));
  for (const size_t index : order) {
    const Local key(m, NewNode(m, 0));
    m.Store(pairs, index, Ref(m.New<Pair>(key, head)));
    head = key;
  }
  m.Collect();
  for (const size_t expected : {kMany, size_t{0}}) {
    const uint64_t visits = stats().weak_visits;
    Begin();
    Finish();
    EXPECT_LE(stats().weak_visits - visits, 10 * kMany);
    EXPECT_EQ(std::ranges::count_if(Elements(pairs),
                                    [&](Word pair) { return As<Pair>(pair)->Value(m) != nullptr; }),
              expected);
    head = nullptr;
  }
}

TEST_P(IncrementalTest, AFinalizerAddedAtAnyStepGetsAWholeObjectOnce) {
  Mutator& m = StartSmallSteps("check=1");
  const Handle<Node*> list(m, nullptr);
  AtEveryStep([&](size_t steps) {
    list.Set(m, NewList(m, 24));
    m.Collect();
    BeginAndStopAt(steps);
    Node* tail = CutTail(m, list.Get(m));
    m.AddFinalizer(tail, [](Mutator& /*m*/, void* object, void* /*context*/) {
      EXPECT_TRUE(IsList(static_cast<Node*>(object), kHiddenLength));
    });
    const Local weak(m, m.New<WeakNode>(tail));
    Finish();
    EXPECT_EQ(weak->Get(m) == nullptr, m.pending_finalizers() == 1);
    // It may have been marked before it was dropped, and may wait in the queue through a cycle.
    Begin();
    Finish();
    EXPECT_EQ(weak->Get(m), nullptr);
    EXPECT_EQ(m.RunFinalizers(), 1);
  });
}

TEST_P(IncrementalTest, ReleaseHooksRunInStepsAndOnlyForTheDead) {
  Mutator& m = StartSmallSteps();
  std::vector<Handle<void*>> kept;
  const std::vector<int> releases = NewOwners(kMany, kept);
  m.Collect();
  for (size_t i = 1; i < kMany; i += 2) kept[i].Release(m);
  Begin();
  EXPECT_LE(Finish().most_callbacks, kMostPerStep);
  size_t wrong = 0;
  for (size_t i = 0; i < kMany; ++i) wrong += releases[i] != static_cast<int>(i % 2) ? 1 : 0;
  EXPECT_EQ(wrong, 0);
  DestroyHeap();
}

TEST_P(IncrementalTest, AHeapDestroyedAtAnyStepReleasesEachObjectOnce) {
  AtEveryStep([&](size_t steps) {
    Mutator& m = StartSmallSteps("check=1,nursery=2K");
    std::vector<Handle<void*>> kept;
    const std::vector<int> old = NewOwners(8, kept);
    m.Collect();
    for (size_t i = 1; i < old.size(); i += 2) kept[i].Release(m);
    BeginAndStopAt(steps);
    const std::vector<int> fresh = NewOwners(4, kept);
    kept.back().Release(m);
    if (generational()) m.Collect(Collection::kMinor);
    Step();
    DestroyHeap();
    EXPECT_EQ(old, std::vector(old.size(), 1));
    EXPECT_EQ(fresh, std::vector(fresh.size(), 1));
  });
}

// E4. Everything lives long enough to be promoted, and then dies.
TEST_P(IncrementalTest, MarkingKeepsUpWithAllocation) {
  constexpr size_t kSlots = 16 * kKiB;
  constexpr size_t kLength = 240;
  Mutator& m = StartSmallSteps("pause_target=100us,heap_limit=16M");
  const Local ring(m, m.NewArray<Words>(kSlots));
  for (size_t i = 0; i < 16 * kSlots; ++i) {
    const Bytes* bytes = m.NewArray<Bytes>(kLength);
    ASSERT_NE(bytes, nullptr);
    m.Store(ring, i % kSlots, Ref(bytes));
  }
  EXPECT_GE(stats().major_collections, 3);
  EXPECT_GT(stats().incremental_steps, 10 * stats().major_collections);
  EXPECT_EQ(stats().forced_completions, 0);
  EXPECT_TRUE(IsSound(heap()));
}

TEST_P(IncrementalTest, AnAllocationThatFitsSucceedsAtAnyStep) {
  AtEveryStep([&](size_t steps) {
    Mutator& m = StartSmallSteps("heap_limit=2M");
    Local garbage(m, m.NewArray<Bytes>(1200 * kKiB));
    const Local kept(m, NewList(m, 20));
    m.Collect();
    BeginAndStopAt(steps);
    garbage = nullptr;  // Marked already, so the rest of this cycle is not enough.
    const uint64_t forced = stats().forced_completions;
    EXPECT_NE(m.NewArray<Bytes>(1200 * kKiB), nullptr);
    EXPECT_GT(stats().forced_completions, forced);
    EXPECT_TRUE(IsList(kept, 20));
    EXPECT_TRUE(IsSound(heap()));
  });
}

TEST_P(IncrementalTest, IdleTimeDoesTheWorkAndIsNotAPause) {
  Mutator& m = StartSmallSteps("pause_target=1ms");
  EXPECT_FALSE(m.CollectFor(1h));
  EXPECT_EQ(collections(), 0);
  for (int i = 0; i < 200; ++i) {
    const uint64_t steps = stats().incremental_steps;
    const Local bytes(m, m.NewArray<Bytes>(64 * kKiB));
    if (generational()) m.Collect(Collection::kMinor);  // Or it would die young.
    ASSERT_EQ(stats().incremental_steps, steps);
    const double paused_ms = stats().pause_total_ms;
    ASSERT_FALSE(m.CollectFor(std::chrono::nanoseconds::max()));
    ASSERT_EQ(stats().pause_total_ms, paused_ms);
  }
  EXPECT_GE(stats().major_collections, 2);
}

TEST_P(IncrementalTest, IdleTimeIsRefusedInANoCollectScopeAndWithoutATarget) {
  {
    Mutator& m = StartSmallSteps();
    const Local list(m, NewList(m, 100));
    m.Collect();
    Begin();
    EXPECT_TRUE(m.CollectFor(-1h));
    const uint64_t steps = stats().incremental_steps;
    const NoCollectScope scope(m);
    EXPECT_FALSE(m.CollectFor(1h));
    EXPECT_FALSE(m.Collect(Collection::kIncremental));
    EXPECT_TRUE(Churn(m, kMiB));
    EXPECT_EQ(stats().incremental_steps, steps);
  }
  Mutator& m = Start("pause_target=off");
  EXPECT_EQ(Cost(Collection::kIncremental, &Stats::major_collections), 1);
  EXPECT_FALSE(m.CollectFor(1h));
  EXPECT_EQ(stats().incremental_steps, 0);
}

}  // namespace
}  // namespace tenure::test
