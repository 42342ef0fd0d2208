// The collector's own threads: when they start, and that they lose nothing.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "heap/heap_impl.h"
#include "oldgen/prefaulter.h"
#include "platform/mapping.h"
#include "tenure/image.h"
#include "tenure/inspect.h"
#include "tests/support/process.h"
#include "tests/support/support.h"

namespace tenure::test {
namespace {

using internal::LockedHeap;
using internal::Phase;

size_t ThreadCount() { return ProcessBytes("Threads:") / kKiB; }

class HelpersTest : public HeapTest {
 protected:
  ~HelpersTest() override { DestroyHeap(); }

  // Its helpers mark nothing until LetHelpersMark.
  Mutator& StartGated() { return Start("", LowBitHost(), {.cores = 2, .marking_gate = &gate_}); }

  // Enough that the first step leaves most of it to them.
  static constexpr size_t kLength = 200'000;
  static void BeginCycle(Mutator& m) {
    m.Collect();
    m.Collect(Collection::kIncremental);
    ASSERT_TRUE(LockedHeap(m)->spaces.concurrent_marker.is_busy());
  }
  void LetHelpersMark(const Mutator& m) {
    gate_ = true;
    while (LockedHeap(m)->spaces.concurrent_marker.is_busy()) std::this_thread::yield();
  }
  static void FinishCycle(Mutator& m) {
    while (m.CollectFor(std::chrono::seconds(1))) continue;
  }
  static Node* Last(Node* list) {
    while (list->next != nullptr) list = list->next;
    return list;
  }

 private:
  std::atomic<bool> gate_ = false;
};

TEST_F(HelpersTest, OnlyABigHeapThatMayUseThreadsStartsAny) {
  std::thread([] {}).join();  // A sanitizer starts one of its own with the first.
  const auto started = [&](const char* options, size_t length) {
    Mutator& m = Start(options);
    const size_t before = ThreadCount();
    const Local list(m, NewList(m, length));
    m.Collect();
    m.Collect(Collection::kIncremental);
    return ThreadCount() > before;
  };
  EXPECT_FALSE(started("", 1000));
  EXPECT_FALSE(started("gc_threads=1", 400'000));
  EXPECT_FALSE(started("gc_threads=2,stress=1000000", 400'000));
  EXPECT_TRUE(started("gc_threads=2", 400'000));
}

TEST_F(HelpersTest, TheyMarkWithoutAPause) {
  Mutator& m = StartGated();
  const Local list(m, NewList(m, kLength));
  BeginCycle(m);
  const uint64_t steps = stats().incremental_steps;
  LetHelpersMark(m);
  EXPECT_EQ(LockedHeap(m)->spaces.concurrent_marker.marked_bytes(), kLength * kNodeBytes);
  EXPECT_EQ(stats().incremental_steps, steps);
  FinishCycle(m);
  EXPECT_TRUE(IsList(list, kLength));
}

// They write to headers, which a walk reads.
TEST_F(HelpersTest, TheyRestWhileTheHeapIsWalked) {
  const std::string path = testing::TempDir() + "walked.image";
  const std::function<bool(Mutator&)> walks[] = {
      [&](Mutator&) { return heap().Verify().empty(); },
      [](Mutator& m) { return !TakeCensus(m).empty(); },
      [&](Mutator& m) { return SaveImage(m, path, {}).ok(); },
  };
  Mutator& m = StartGated();
  const Local list(m, NewList(m, kLength));
  for (const auto& walk : walks) {
    BeginCycle(m);
    EXPECT_TRUE(walk(m));
    EXPECT_FALSE(LockedHeap(m)->spaces.concurrent_marker.is_busy());
    FinishCycle(m);
    EXPECT_TRUE(IsList(list, kLength));
  }
}

TEST_F(HelpersTest, AReferenceThatMovesBehindThemIsKept) {
  Mutator& m = StartGated();
  const Local list(m, NewList(m, kLength));
  BeginCycle(m);
  Node* before_last = list;
  while (before_last->next->next != nullptr) before_last = before_last->next;
  Node* const last = before_last->next;
  Node* const second = list->next;
  m.Store(last->next, second);
  m.Store(before_last->next, nullptr);
  m.Store(list->next, last);
  LetHelpersMark(m);
  FinishCycle(m);
  EXPECT_EQ(stats().live_bytes, kLength * kNodeBytes);
  EXPECT_TRUE(IsSound(heap()));
}

// A constructor's stores have no barrier, so the new object has to be scanned after all.
TEST_F(HelpersTest, ANewOldObjectIsHiddenFromThemAndScannedLater) {
  Mutator& m = StartGated();
  const Local list(m, NewList(m, kLength));
  Node* const secret = NewNode(m, 7);
  m.Store(Last(list)->next, secret);
  BeginCycle(m);
  Node* holder = list;
  while (holder->next->value != 7 || holder->value != 0) holder = holder->next;
  const Local anchor(m, m.New<Anchor>(holder->next.get(), uint64_t{0}));
  m.Store(holder->next, nullptr);
  EXPECT_TRUE(LockedHeap(m)->spaces.marker.IsLive(Ref(anchor.get())));
  LetHelpersMark(m);
  FinishCycle(m);
  EXPECT_TRUE(IsSound(heap()));
  EXPECT_EQ(anchor->node->value, 7);
}

TEST_F(HelpersTest, ANewOldObjectIsHiddenFromThemInAnyHole) {
  Mutator& m = StartGated();
  const Local kept(m, NewAnchorsAndHoles(m, kLength));
  BeginCycle(m);
  for (int i = 0; i < 200; ++i) {
    const Word anchor = Ref(m.New<Anchor>());
    ASSERT_TRUE(LockedHeap(m)->spaces.marker.IsLive(anchor)) << i;
  }
}

TEST_F(HelpersTest, AHiddenLargeObjectThatIsGarbageDiesInTheSameCycle) {
  Mutator& m = StartGated();
  const Local list(m, NewList(m, kLength));
  BeginCycle(m);
  EXPECT_TRUE(LockedHeap(m)->spaces.marker.IsLive(Ref(m.NewArray<Nodes>(kLargeLength))));
  LetHelpersMark(m);
  FinishCycle(m);
  EXPECT_EQ(LockedHeap(m)->spaces.large.occupied_bytes(), 0);
}

TEST_F(HelpersTest, TheySweepWithoutAPause) {
  Mutator& m = StartGated();
  const Local kept(m, NewList(m, kLength));
  Local dropped(m, NewList(m, kLength));
  m.Collect();
  const size_t blocks = LockedHeap(m)->spaces.old.blocks().in_use_count();
  dropped = nullptr;
  m.Collect(Collection::kIncremental);
  LetHelpersMark(m);
  while (LockedHeap(m)->collector.cycle().phase() < Phase::kSweeping) m.CollectFor({});
  const uint64_t steps = stats().incremental_steps;
  while (LockedHeap(m)->collector.cycle().is_helped()) std::this_thread::yield();
  EXPECT_FALSE(LockedHeap(m)->spaces.old.is_sweeping());
  EXPECT_LT(LockedHeap(m)->spaces.old.blocks().in_use_count(), blocks);
  EXPECT_EQ(stats().incremental_steps, steps);
}

// Two threads go through the same targets in the same order, so they soon reach for one at once.
TEST_F(HelpersTest, ThreadsThatCopyTogetherMakeOneCopyOfEachObject) {
  constexpr size_t kWidth = 500;
  constexpr size_t kHolders = 40;
  Mutator& m = Start("gc_threads=2,nursery=4M", LowBitHost(), {.helpers_go_first = true});
  for (int round = 0; round < 100; ++round) {
    const Local root(m, m.NewArray<Words>(2 * kHolders));
    for (size_t i = 0; i < 2 * kHolders; ++i) m.Store(root, i, Ref(m.NewArray<Nodes>(kWidth)));
    const auto holder = [&](size_t i) { return As<Nodes>(Elements(root)[i]); };
    for (size_t i = 0; i < kHolders * kWidth; ++i) {
      Node* const node = NewNode(m, static_cast<int64_t>(i));
      m.Store(holder(i / kWidth), i % kWidth, node);
      m.Store(holder(kHolders + i / kWidth), i % kWidth, node);
    }
    m.Collect(Collection::kMinor);
    ASSERT_EQ(LockedHeap(m)->spaces.parallel_scan.helpers_joined(), 1);
    for (size_t i = 0; i < kHolders * kWidth; ++i) {
      const Node* const node = Elements(holder(i / kWidth))[i % kWidth];
      const Node* const twin = Elements(holder(kHolders + i / kWidth))[i % kWidth];
      ASSERT_TRUE(node == twin && node->value == static_cast<int64_t>(i));
    }
  }
}

// A quarter of such an eden is no whole number of words, and a thread takes all the room it sees.
TEST_F(HelpersTest, ThreadsThatCopyTogetherFillAHalfOfAnySize) {
  constexpr size_t kLists = 1000;
  for (const std::string bytes : {"4202312", "4202320", "4202328", "4202333"}) {
    Mutator& m = Start("gc_threads=2,nursery=" + bytes, LowBitHost(), {.helpers_go_first = true});
    const Local lists(m, m.NewArray<Nodes>(kLists));
    for (size_t i = 0; i < kLists; ++i) m.Store(lists, i, NewList(m, 100));
    m.Collect(Collection::kMinor);
    ASSERT_EQ(LockedHeap(m)->spaces.parallel_scan.helpers_joined(), 1);
    EXPECT_TRUE(IsSound(heap())) << bytes;
  }
}

// There are cards for several rounds. Each target has two slots, which may be in different ones.
TEST_F(HelpersTest, ThreadsThatScanCardsTogetherUpdateEverySlotAndKeepItsCard) {
  constexpr size_t kTargets = 20'000;
  Mutator& m = Start("gc_threads=2,nursery=16M", LowBitHost(), {.helpers_go_first = true});
  const Local array(m, m.NewArray<Words>(kTargets * kCardWords));
  const Local holders(m, m.NewArray<Nodes>(kTargets));
  for (size_t i = 0; i < kTargets; ++i) m.Store(holders, i, NewNode(m, 0));
  m.Collect();
  for (size_t i = 0; i < kTargets; ++i) {
    Node* const target = NewList(m, 3);
    m.Store(array, i * kCardWords, Ref(target));
    m.Store(array, i * kCardWords + 1, Ref(target) | 1);  // An integer.
    m.Store(Elements(holders)[i]->next, target);
  }
  const Word integer = Elements(array)[1];
  for (int age = 0; age < 2; ++age) {
    m.Collect(Collection::kMinor);
    ASSERT_TRUE(IsSound(heap()));
    for (size_t i = 0; i < kTargets; ++i) {
      Node* const target = Elements(holders)[i]->next;
      ASSERT_TRUE(IsList(target, 3) && Ref(target) == Elements(array)[i * kCardWords]);
    }
  }
  EXPECT_EQ(Elements(array)[1], integer);
  EXPECT_TRUE(LockedHeap(m)->spaces.parallel_scan.cards().was_helped());
}

TEST_F(HelpersTest, WhatCardsLeadToAndHelpersCannotCopyIsLeftToTheCollectingThread) {
  Mutator& m = Start("gc_threads=2", LowBitHost(), {.round_cards = 16, .helpers_go_first = true});
  std::vector<Node*> items(1);
  const Local owner(m, m.New<Buffer>(&items));
  const Local array(m, m.NewArray<Words>(kLargeLength));
  m.Collect();
  m.Store(array, 0, Ref(m.NewArray<Nodes>(kLargeLength)));
  m.Store(As<Nodes>(Elements(array)[0]), 0, NewNode(m, 7));
  m.StoreIn(owner.get(), items[0], NewNode(m, 8));
  m.Collect(Collection::kMinor);
  ASSERT_TRUE(IsSound(heap()));
  EXPECT_EQ(Elements(As<Nodes>(Elements(array)[0]))[0]->value, 7);
  EXPECT_EQ(items[0]->value, 8);
}

TEST_F(HelpersTest, TheirListsAreGivenBackOnRequest) {
  Mutator& m = Start("gc_threads=2,nursery=8M", LowBitHost(), {.helpers_go_first = true});
  const auto capacity = [&] { return LockedHeap(m)->spaces.parallel_scan.bailed().capacity(); };
  const Local list(m, NewList(m, kMiB / kNodeBytes));
  m.Collect(Collection::kMinor);
  ASSERT_GE(capacity(), kMiB / kNodeBytes);
  m.Collect();
  EXPECT_EQ(capacity(), 0);
}

TEST(PrefaulterTest, ItStaysInsideWhatIsCommitted) {
  std::atomic<size_t> reached = 0;
  internal::Prefaulter prefaulter(1, [&](size_t /*near*/, size_t far) {
    reached = std::max(reached.load(), far);
    return true;
  });
  const auto reach = [&](size_t filled_bytes, size_t committed_bytes, size_t expected_bytes) {
    prefaulter.Resume(filled_bytes, committed_bytes);
    while (prefaulter.done_bytes() < expected_bytes) std::this_thread::yield();
    prefaulter.Stop();
    EXPECT_EQ(reached.exchange(0), expected_bytes);
  };
  reach(2 * kMiB, 3 * kMiB + 100 * kKiB, 3 * kMiB);
  prefaulter.Forget(kMiB + 100 * kKiB);
  reach(2 * kMiB + 300 * kKiB, 2 * kMiB + 900 * kKiB, 2 * kMiB + 768 * kKiB);
}

bool CanPrefault() {
  const internal::Range page{internal::AddressOf(internal::MapMemory(internal::kMaxPageBytes)),
                             internal::kMaxPageBytes};
  const bool can = internal::PopulatePages(page);
  internal::Unmap(page);
  return can;
}

TEST_F(HelpersTest, TheyFaultInPagesAheadOfPromotionAndAgainOnceThoseAreGivenBack) {
  if (!CanPrefault()) GTEST_SKIP() << "it takes Linux 5.14";
  Mutator& m = Start("gc_threads=2,nursery=4M", LowBitHost(), {.cores = 2});
  const auto ahead = [&] { return LockedHeap(m)->spaces.tenured.prefaulter().done_bytes(); };
  const auto taken = [&] {
    return LockedHeap(m)->spaces.old.blocks().taken_end() * internal::kBlockBytes;
  };
  for (int round = 0; round < 2; ++round) {
    Local list(m, NewList(m, kMiB / kNodeBytes));
    m.Collect(Collection::kMinor);
    m.Collect(Collection::kMinor);
    while (ahead() <= internal::RoundUp(taken(), 256 * kKiB)) std::this_thread::yield();
    EXPECT_LE(ahead(), LockedHeap(m)->spaces.old.extent().bytes);
    EXPECT_TRUE(IsList(list, kMiB / kNodeBytes));
    list = nullptr;
    m.Collect();
    ASSERT_EQ(ahead(), 0);
  }
}

}  // namespace
}  // namespace tenure::test
