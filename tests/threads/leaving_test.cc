// Threads that exit, stall or are left behind by a fork. Each either works or gets a message.
#include <atomic>
#include <chrono>
#include <cstddef>
#include <thread>

#include "heap/heap_impl.h"
#include "platform/fork.h"
#include "platform/helpers.h"
#include "tests/support/support.h"

namespace tenure::test {
namespace {

class LeavingTest : public HeapTest {
 protected:
  // Runs `work` on another attached thread, again and again, around `body`.
  template <class Work, class Body>
  void Beside(Mutator& m, Work work, Body body) {
    std::atomic<bool> has_begun = false;
    std::atomic<bool> is_over = false;
    std::thread other([&] {
      const AttachedMutator own = *heap().Attach();
      for (; !is_over; has_begun = true) work(*own);
    });
    while (!has_begun) m.Safepoint();
    body();
    is_over = true;
    const BlockingScope blocking(m);
    other.join();
  }
};

#ifndef _WIN32
bool AHelperRuns(std::atomic<bool>& has_run, internal::Job& job) {
  has_run = false;
  job.Offer(1);
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (!has_run && std::chrono::steady_clock::now() < end) std::this_thread::yield();
  job.Join();
  return has_run;
}

// It comes first, so that no helper has run yet. A fork waits for a pause in a handler like this.
TEST_F(LeavingTest, AChildGetsHelpersThoughTheFirstStartedDuringItsFork) {
  if (IsEmulated()) GTEST_SKIP() << "qemu cannot follow a child that starts threads";
  EXPECT_TRUE(Succeeded(RunInChild([] {
    static std::atomic<bool> has_run;
    static internal::Job job([](void* /*context*/) { has_run = true; }, nullptr, 1);
    internal::OnFork([] { EXPECT_TRUE(AHelperRuns(has_run, job)); }, nullptr, nullptr);
    EXPECT_TRUE(Succeeded(RunInChild([] { EXPECT_TRUE(AHelperRuns(has_run, job)); })));
  })));
}
#endif

TEST_F(LeavingTest, AThreadThatExitsWhileAttachedIsNamed) {
  Mutator& m = Start();
  AttachedMutator left;
  EXPECT_STOPS((std::thread([&] { left = *heap().Attach(); }).join(), m.Collect()),
               "a thread has exited with its mutator attached");
}

TEST_F(LeavingTest, AThreadThatAllocatesOnlyInScopesLetsOthersCollect) {
  Mutator& m = Start();
  const auto work = [](Mutator& own) {
    const NoCollectScope scope(own);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  Beside(m, work, [&] { m.Collect(); });
  EXPECT_EQ(stats().major_collections, 1);
}

TEST_F(LeavingTest, AChildCollectsWithoutTheThreadsOfItsParent) {
  Mutator& m = Start("", ScanningHost());
  const Local list(m, NewList(m, 1000));
  const auto child = [&] {
    EXPECT_TRUE(Churn(m, 4 * kMiB));
    m.Collect();
    EXPECT_TRUE(IsList(list, 1000));
    EXPECT_TRUE(IsSound(heap()));
  };
  Beside(
      m, [](Mutator& own) { Churn(own, kKiB); },
      [&] {
        for (int i = 0; i < 5; ++i) EXPECT_TRUE(Succeeded(RunInChild(child)));
      });
}

TEST_F(LeavingTest, AChildKeepsWhatALeftThreadHasPutInSmallHoles) {
  constexpr size_t kCount = 1000;
  Mutator& m = Start("mode=marksweep");
  const Local kept(m, NewAnchorsAndHoles(m, 4 * kCount));
  const Handle<Node*> list(m, nullptr);
  size_t length = 0;
  const auto work = [&](Mutator& own) {
    // Each short array leaves a word of its hole, which is no object.
    for (; length < kCount; ++length) {
      static_cast<void>(own.NewArray<Bytes>(8));
      list.Set(own, NewNode(own, static_cast<int64_t>(length), list.Get(own)));
    }
    own.Safepoint();
  };
  Beside(m, work, [&] {
    EXPECT_TRUE(Succeeded(RunInChild([&] {
      EXPECT_TRUE(IsList(NewList(m, kCount), kCount));
      EXPECT_TRUE(IsList(list.Get(m), kCount));
      m.Collect();
      EXPECT_TRUE(IsSound(heap()));
    })));
  });
}

TEST_F(LeavingTest, AChildFinishesTheCycleThatHelpersHadBegun) {
  if (IsEmulated()) GTEST_SKIP() << "qemu cannot follow a child that starts threads";
  constexpr size_t kLength = 200'000;
  std::atomic<bool> gate = false;
  Mutator& m = Start("", LowBitHost(), {.cores = 2, .marking_gate = &gate});
  {
    const Local list(m, NewList(m, kLength));
    m.Collect();
    m.Collect(Collection::kIncremental);
    ASSERT_TRUE(internal::LockedHeap(m)->spaces.concurrent_marker.is_busy());
    const auto finish = [&] {
      while (m.CollectFor(std::chrono::seconds(1))) continue;
      EXPECT_EQ(stats().live_bytes, kLength * kNodeBytes);
      EXPECT_TRUE(IsList(list, kLength));
    };
    EXPECT_TRUE(Succeeded(RunInChild(finish)));
    finish();
  }
  DestroyHeap();
}

}  // namespace
}  // namespace tenure::test
