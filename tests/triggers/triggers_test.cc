// Programs that a collector can fail to collect for, or collect for too often. Work is counted.
#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "heap/heap_impl.h"
#include "tests/support/support.h"

namespace tenure::test {
namespace {

using namespace std::chrono_literals;

const internal::Environment kCountedTime = {.counts_time = true};

class TriggerTest : public HeapTest {
 protected:
  internal::HeapImpl& impl() { return internal::MutatorImpl::HeapOf(heap().mutator()); }
};

class ModeTriggerTest : public ModeTest {};
TENURE_TEST_IN_EVERY_MODE(ModeTriggerTest);

void IgnoreObject(Mutator& /*m*/, void* /*object*/, void* /*context*/) {}

TEST_F(TriggerTest, AskingOnlyForMinorCollectionsDoesNotLeak) {
  for (const char* options : {"", "pause_target=off"}) {
    Mutator& m = Start(options, LowBitHost(), kCountedTime);
    const Local frames(m, m.NewArray<Nodes>(4));
    for (size_t frame = 0; frame < 500; ++frame) {
      m.Store(frames, frame % 4, NewList(m, 4000));
      m.Collect(Collection::kMinor);
    }
    EXPECT_GT(stats().promoted_bytes, 40 * kMiB);
    EXPECT_LT(stats().peak_committed_bytes, 12 * kMiB) << options;
  }
}

TEST_F(TriggerTest, BigBuffersDoNotForceACycleToFinish) {
  Mutator& m = Start("pause_target=4ms", LowBitHost(), kCountedTime);
  const Local list(m, NewList(m, 96 * kMiB / kNodeBytes));
  const uint64_t majors = stats().major_collections;
  for (int i = 0; i < 60; ++i) ASSERT_NE(m.NewArray<Bytes>(6 * kMiB), nullptr);
  EXPECT_GT(stats().major_collections, majors);
  EXPECT_EQ(stats().forced_completions, 0);
}

TEST_F(TriggerTest, AHugeBufferThatIsRecycledIsZero) {
  constexpr size_t kBytes = 40 * kMiB + 100;
  Mutator& m = Start("heap_limit=256M,pause_target=off");
  const Local first(m, m.NewArray<Bytes>(9000));
  for (int i = 0; i < 8; ++i) {
    const std::span<uint8_t> bytes = Elements(m.NewArray<Bytes>(kBytes));
    for (const size_t index : {size_t{0}, kBytes / 2, kBytes - 1})
      ASSERT_EQ(std::exchange(bytes[index], 1), 0);
  }
}

// No-collect scopes.

bool BuildInScope(Mutator& m, size_t bytes) {
  const NoCollectScope scope(m);
  return Churn(m, bytes);
}

TEST_P(ModeTriggerTest, AnySafepointPaysForTheScopesBeforeIt) {
  const std::function<void(Mutator&)> safepoints[] = {
      [](Mutator& m) { m.Safepoint(); }, [](Mutator& m) { NewNode(m, 0); },
      [](Mutator& m) { const BlockingScope blocking(m); }};
  for (const auto& safepoint : safepoints) {
    Mutator& m = Start("", LowBitHost(), kCountedTime);
    for (int request = 0; request < 400; ++request) {
      ASSERT_TRUE(BuildInScope(m, 64 * kKiB));
      safepoint(m);
    }
    EXPECT_LT(stats().peak_committed_bytes, 8 * kMiB);
  }
}

// Every poll then begins with a minor collection, and there is much memory to give back.
TEST_F(TriggerTest, ScopesThatOverflowEdenDoNotStallACycle) {
  for (const auto& [options, most_bytes] :
       {std::pair{"", 200 * kMiB}, std::pair{"pause_target=1ms", 140 * kMiB}}) {
    Mutator& m = Start(options, LowBitHost(), kCountedTime);
    NewList(m, 96 * kMiB / kNodeBytes);
    for (int request = 0; request < 40; ++request) {
      {
        const NoCollectScope scope(m);
        for (size_t done = 0; done < 16 * kMiB; done += kKiB)
          ASSERT_NE(m.NewArray<Bytes>(kKiB), nullptr);
      }
      m.Safepoint();
    }
    EXPECT_LT(stats().committed_bytes, 80 * kMiB) << options;
    EXPECT_LT(stats().peak_committed_bytes, most_bytes) << options;
  }
}

TEST_P(ModeTriggerTest, TheEndOfAScopeCollectsNothing) {
  Mutator& m = Start("", LowBitHost(), kCountedTime);
  ASSERT_TRUE(BuildInScope(m, 8 * kMiB));
  EXPECT_EQ(collections(), 0);
  m.Safepoint();
  const uint64_t paid = collections();
  EXPECT_GT(paid, 0);
  m.Safepoint();
  EXPECT_EQ(collections(), paid);
}

TEST_P(ModeTriggerTest, RoomIsMadeBeforeTheNextScopeOpens) {
  for (const size_t bytes : {100 * kKiB, 1500 * kKiB}) {
    for (const char* options : {"heap_limit=4M", "heap_limit=4M,pause_target=off"}) {
      Mutator& m = Start(options, LowBitHost(), kCountedTime);
      for (size_t done = 0; done < 12 * kMiB; done += bytes) {
        ASSERT_TRUE(BuildInScope(m, bytes)) << options << ", " << bytes << " after " << done;
        m.Safepoint();
      }
    }
  }
}

// Finalizers and native memory.

constexpr ptrdiff_t kOwnedBytes = 256 * kKiB;

TEST_F(TriggerTest, NativeMemoryBehindFinalizersLevelsOff) {
  const FinalizerCallback frees = [](Mutator& m, void*, void*) {
    m.AddExternalBytes(-kOwnedBytes);
  };
  const ReleaseCallback releases = [](void*, void*) -> size_t { return kOwnedBytes; };
  for (const bool has_hook : {false, true}) {
    for (const size_t most_at_once : {size_t{2}, SIZE_MAX}) {
      Mutator& m = Start("", LowBitHost(), kCountedTime);
      const Type type = Register({.name = "Wrapper", .release = has_hook ? releases : nullptr});
      const Local pool(m, m.NewArray<Words>(64));
      uint64_t peak = 0;
      for (size_t i = 0; i < 30'000; ++i) {
        void* wrapper = m.Allocate(type);
        m.Store(pool, i % 64, Ref(wrapper));
        m.AddFinalizer(wrapper, has_hook ? IgnoreObject : frees);
        m.AddExternalBytes(kOwnedBytes);
        m.RunFinalizers(most_at_once);
        peak = std::max(peak, stats().external_bytes);
      }
      EXPECT_LT(peak, 200 * kMiB) << has_hook << ", " << most_at_once;
    }
  }
}

TEST_P(ModeTriggerTest, GarbageBehindFinalizersLevelsOff) {
  Mutator& m = Start("", LowBitHost(), kCountedTime);
  for (int i = 0; i < 3000; ++i) {
    m.AddFinalizer(m.NewArray<Bytes>(i % 2 == 0 ? 100 * kKiB : 4 * kKiB), IgnoreObject);
    m.RunFinalizers();
  }
  EXPECT_LT(stats().peak_committed_bytes, 20 * kMiB);
}

TEST_P(ModeTriggerTest, WhatOnlyAFinalizerKeepsBuysNoRoom) {
  Mutator& m = Start();
  m.AddFinalizer(m.NewArray<Bytes>(64 * kMiB), IgnoreObject);
  m.Collect();
  EXPECT_EQ(internal::MutatorImpl::HeapOf(m).sizing.growth_bytes(), 4 * kMiB);
}

TEST_P(ModeTriggerTest, GarbageBehindFinalizersLeavesRoom) {
  for (const size_t bytes : {2 * kKiB, 100 * kKiB, 3 * kMiB}) {
    for (const char* options : {"heap_limit=8M", "heap_limit=8M,pause_target=off"}) {
      Mutator& m = Start(options, LowBitHost(), kCountedTime);
      for (size_t done = 0; done < 40 * kMiB; done += bytes) {
        Bytes* buffer = m.NewArray<Bytes>(bytes);
        ASSERT_NE(buffer, nullptr) << options << ", " << bytes << " after " << done;
        m.AddFinalizer(buffer, IgnoreObject);
        m.RunFinalizers();
      }
    }
  }
}

TEST_F(TriggerTest, ASafepointCollectsForNativeMemory) {
  Mutator& m = Start();
  m.AddExternalBytes(100 * kMiB);
  EXPECT_EQ(collections(), 0);
  m.Safepoint();
  EXPECT_GT(collections(), 0);
}

// A heap that has stopped growing.

TEST_F(TriggerTest, IdleTimeGivesASpikeBack) {
  Mutator& m = Start("", LowBitHost(), kCountedTime);
  Local spike(m, m.NewArray<Bytes>(64 * kMiB));
  m.Collect();
  spike = nullptr;
  for (int frame = 0; frame < 60; ++frame) m.CollectFor(10ms);
  EXPECT_LT(stats().committed_bytes, 8 * kMiB);
}

TEST_F(TriggerTest, YoungGarbageAloneGivesASpikeBack) {
  Mutator& m = Start("pause_target=off");
  Local spike(m, m.NewArray<Bytes>(64 * kMiB));
  m.Collect();
  spike = nullptr;
  for (size_t done = 0; done < 2100 * kMiB; done += 8000)
    ASSERT_NE(m.NewArray<Bytes>(8000), nullptr);
  EXPECT_LT(stats().committed_bytes, 8 * kMiB);
}

TEST_F(TriggerTest, DonatedTimeIsNotChargedToThePacer) {
  Mutator& m = Start("pause_target=100us", LowBitHost(), kCountedTime);
  const Local list(m, NewList(m, 100'000));
  m.Collect();
  ASSERT_TRUE(Churn(m, kMiB));
  m.Collect(Collection::kIncremental);
  ASSERT_FALSE(impl().pacer.is_in_debt());
  ASSERT_TRUE(m.CollectFor(1ms));
  EXPECT_FALSE(impl().pacer.is_in_debt());
}

// Costs that must not grow.

constexpr size_t kBufferBytes = 64 * kKiB;
constexpr size_t kBuffers = 2000;

void DropBuffers(Mutator& m) {
  for (size_t i = 0; i < kBuffers; ++i) ASSERT_NE(m.NewArray<Bytes>(kBufferBytes), nullptr);
}

TEST_P(ModeTriggerTest, SuspendedRangesSpaceMajorCollectionsOut) {
  Mutator& m = Start("", LowBitHost(), kCountedTime);
  std::vector<Node*> stacks(4 * kMiB);
  Node** const top = stacks.data() + stacks.size();
  RootRange range(m, "fibers", stacks.data(), &top);
  range.Suspend();
  m.Collect();
  const uint64_t before = stats().roots_visited;
  DropBuffers(m);
  EXPECT_LT((stats().roots_visited - before) * sizeof(Word), 2 * kBuffers * kBufferBytes);
}

TEST_P(ModeTriggerTest, SoDoTheSlotsOfNativeBuffers) {
  Mutator& m = Start("", LowBitHost(), kCountedTime);
  std::vector<Node*> stacks(4 * kMiB);
  const Local owner(m, m.New<Buffer>(&stacks));
  m.Collect();
  DropBuffers(m);
  EXPECT_LT(stats().major_collections, 8);
}

TEST_F(TriggerTest, BlockedMutatorsCostMinorCollectionsNothing) {
  struct Sleeper {
    explicit Sleeper(Heap& heap) : m(*heap.Attach()), node(*m, NewNode(*m, 7)), blocking(*m) {}
    AttachedMutator m;
    Local<Node*> node;
    std::optional<BlockingScope> blocking;
  };
  Mutator& m = Start("address_space=256M");
  std::vector<std::unique_ptr<Sleeper>> sleepers;
  {
    const BlockingScope blocking(m);
    for (int i = 0; i < 300; ++i) sleepers.push_back(std::make_unique<Sleeper>(heap()));
  }
  ASSERT_TRUE(Churn(m, 4 * kMiB));
  EXPECT_EQ(Cost(Collection::kMinor, &Stats::roots_visited), 0);
  NewNode(m, 0);
  EXPECT_GT(impl().spaces.nursery.eden().used().bytes, 32 * kKiB)
      << "its buffer is not their share";

  // One that wakes has its Locals read again.
  Sleeper& woken = *sleepers[100];
  woken.blocking.reset();
  woken.node = NewNode(*woken.m, 8);
  woken.blocking.emplace(*woken.m);
  m.Collect();
  EXPECT_TRUE(IsPromoted(heap(), woken.node, 8));
  EXPECT_TRUE(IsPromoted(heap(), sleepers[200]->node, 7));
}

TEST_F(TriggerTest, GivingMemoryBackSearchesItOnce) {
  for (const size_t bytes : {8000, 100'000}) {
    Mutator& m = Start("mode=marksweep", LowBitHost(), kCountedTime);
    const size_t count = 64 * kMiB / bytes;
    const Local all(m, m.NewArray<Words>(count));
    for (size_t i = 0; i < count; ++i) m.Store(all, i, Ref(m.NewArray<Bytes>(bytes)));
    m.Collect();
    m.Fill(Elements(all).data(), count - 1, Int(0));
    m.Collect(Collection::kIncremental);
    while (m.CollectFor(1ms)) {
    }
    EXPECT_LT(stats().committed_bytes, 12 * kMiB);
    EXPECT_LT(impl().spaces.old.release_steps() * internal::kBlockBytes +
                  impl().spaces.large.release_steps() * 4 * kKiB,
              2 * count * bytes);
  }
}

TEST_F(TriggerTest, ALimitCallbackCanRemoveItself) {
  Mutator& m = Start("heap_limit=1M");
  int calls = 0;
  heap().SetLimitCallback(
      [](Heap& heap, size_t, void* context) {
        heap.SetLimitCallback(nullptr, nullptr);
        ++*static_cast<int*>(context);
        return true;
      },
      &calls);
  EXPECT_EQ(m.NewArray<Bytes>(2 * kMiB), nullptr);
  EXPECT_EQ(m.NewArray<Bytes>(2 * kMiB), nullptr);
  EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace tenure::test
