// What a heap reports, and the promises about cost that its counters can show.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "tests/support/support.h"

namespace tenure::test {
namespace {

using StatsTest = ModeTest;
TENURE_TEST_IN_EVERY_MODE(StatsTest);

TEST_P(StatsTest, BytesAreCountedExactlyInEverySpace) {
  Mutator& m = Start();
  EXPECT_EQ(stats().allocated_bytes, 0U);
  Local list(m, NewList(m, 100));
  Local padded(m, NewPattern(m, 1));
  Local anchor(m, m.New<Anchor>());
  constexpr size_t kMovable = 100 * kNodeBytes + 16;
  EXPECT_EQ(stats().allocated_bytes, kMovable + 24);
  m.Collect();
  EXPECT_EQ(stats().live_bytes, kMovable + 24);
  EXPECT_EQ(stats().copied_bytes, moves() ? kMovable : 0);
  EXPECT_EQ(stats().promoted_bytes, generational() ? kMovable : 0);
  EXPECT_EQ(stats().marked_bytes, semispace() ? 24 : kMovable + 24);

  ASSERT_TRUE(Churn(m, 1'000'000 * kNodeBytes));
  EXPECT_EQ(stats().allocated_bytes, kMovable + 24 + 1'000'000 * kNodeBytes);
  const uint64_t before = stats().allocated_bytes;
  Local large(m, NewPattern(m, kMiB));
  const uint64_t large_bytes = stats().allocated_bytes - before;
  EXPECT_NEAR(large_bytes, kMiB + 32, 24);  // It has a prefix as well as a header.
  m.Collect();
  EXPECT_EQ(stats().live_bytes, kMovable + 24 + large_bytes);
  EXPECT_GE(stats().committed_bytes, stats().live_bytes);
}

TEST_P(StatsTest, CollectionsAndTheirPausesAreCounted) {
  Mutator& m = Start();
  m.Collect(Collection::kMinor);
  m.Collect(Collection::kMajor);
  EXPECT_EQ(stats().minor_collections, generational() ? 1U : 0U);
  EXPECT_EQ(collections(), 2U);
  EXPECT_GT(stats().pause_p99_ms, 0);
  EXPECT_LE(stats().pause_p99_ms, stats().pause_max_ms);
  EXPECT_LT(stats().pause_max_ms, stats().pause_total_ms);
}

TEST_P(StatsTest, FileHasEveryKeyOnceTheHeapIsDestroyed) {
  const std::string path = ::testing::TempDir() + "/stats of " + ModeName(GetParam()) + ".json";
  Mutator& m = Start("stats=" + path);
  {
    Local list(m, NewList(m, 1000));
    m.Collect(Collection::kMinor);
    m.Collect();
    m.AddExternalBytes(123);
  }
  const Stats last = stats();
  DestroyHeap();
  const std::string json = ReadFile(path);
  std::remove(path.c_str());

  const struct {
    std::string key;
    double value;
  } members[] = {
      {"minor_collections", 1.0 * last.minor_collections},
      {"major_collections", 1.0 * last.major_collections},
      {"allocated_bytes", 1.0 * last.allocated_bytes},
      {"copied_bytes", 1.0 * last.copied_bytes},
      {"promoted_bytes", 1.0 * last.promoted_bytes},
      {"marked_bytes", 1.0 * last.marked_bytes},
      {"live_bytes", 1.0 * last.live_bytes},
      {"committed_bytes", 1.0 * last.committed_bytes},
      {"peak_committed_bytes", 1.0 * last.peak_committed_bytes},
      {"external_bytes", 1.0 * last.external_bytes},
      {"weak_visits", 1.0 * last.weak_visits},
      {"cards_scanned", 1.0 * last.cards_scanned},
      {"roots_visited", 1.0 * last.roots_visited},
      {"pause_total_ms", last.pause_total_ms},
      {"pause_p99_ms", last.pause_p99_ms},
      {"pause_max_ms", last.pause_max_ms},
  };
  for (const auto& [key, value] : members) {
    const size_t at = json.find('"' + key + "\":");
    ASSERT_NE(at, std::string::npos) << key << " in " << json;
    EXPECT_NEAR(std::stod(json.substr(at + key.size() + 3)), value, 0.001) << key;
  }
  EXPECT_TRUE(json.starts_with('{') && json.ends_with("}\n")) << json;
  EXPECT_EQ(std::count(json.begin(), json.end(), ',') + 1,
            std::count(json.begin(), json.end(), ':'));
}

TEST_P(StatsTest, LogHasALineForEachCollectionAndIsOffByDefault) {
  const auto output = [&](const std::string& options) {
    return RunInChild([&] {
             Mutator& m = Start(options);
             for (int i = 0; i < 3; ++i) m.Collect(Collection::kMinor);
             m.Collect();
           })
        .error_output;
  };
  const std::string log = output("log=1");
  EXPECT_EQ(std::count(log.begin(), log.end(), '\n'), 4) << log;
  EXPECT_TRUE(Mentions(log, {"tenure", "major", "ms"}));
  EXPECT_EQ(log.find("minor") != std::string::npos, generational());
  EXPECT_EQ(output(""), "");
}

class MinorCostTest : public HeapTest {
 protected:
  uint64_t RootsVisited() { return Cost(Collection::kMinor, &Stats::roots_visited); }
};

TEST_F(MinorCostTest, HandlesAreVisitedOnlyWhileTheirTargetsAreYoung) {
  Mutator& m = Start();
  std::vector<Handle<Node*>> handles(100'000);
  for (int i = 0; i < 100'000; ++i) handles[i] = Handle(m, NewNode(m, i));
  m.Collect();
  EXPECT_EQ(RootsVisited(), 0U);
  for (int i = 0; i < 3; ++i) handles[77].Set(m, NewNode(m, i));
  EXPECT_EQ(RootsVisited(), 1U);
  EXPECT_EQ(RootsVisited(), 1U);
  EXPECT_EQ(RootsVisited(), 0U);
  EXPECT_TRUE(IsPromoted(heap(), handles[77].Get(m), 2));
  for (const Handle<Node*>& handle : handles) handle.Release(m);
}

TEST_F(MinorCostTest, SuspendedRangeIsVisitedOnlyWhileItHoldsYoungObjects) {
  Mutator& m = Start();
  std::vector<Node*> stack(1000);
  Node** const top = stack.data() + stack.size();
  RootRange range(m, "fiber", stack.data(), &top);
  stack[500] = NewNode(m, 1);
  range.Suspend();
  EXPECT_EQ(RootsVisited(), 1000U);
  EXPECT_EQ(RootsVisited(), 1000U);
  EXPECT_EQ(RootsVisited(), 0U);
  EXPECT_TRUE(IsPromoted(heap(), stack[500], 1));
  range.Resume();
  EXPECT_EQ(RootsVisited(), 1000U);
}

TEST_F(MinorCostTest, WorkDoesNotGrowWithOldSpace) {
  for (const size_t old_nodes : {1'000, 1'000'000}) {
    Mutator& m = Start("nursery=256K");
    Local list(m, NewList(m, old_nodes));
    m.Collect();
    Local<Node*> holder(m, list);
    for (int i = 0; i < 10; ++i) {
      for (size_t step = 0; step < old_nodes / 20; ++step) holder = holder->next;
      m.Store(holder, &Node::next, NewNode(m, 0, holder->next));
    }
    const Stats before = stats();
    m.Collect(Collection::kMinor);
    EXPECT_EQ(stats().cards_scanned - before.cards_scanned, 10U);
    EXPECT_EQ(stats().copied_bytes - before.copied_bytes, 10 * kNodeBytes);
    EXPECT_EQ(stats().marked_bytes, before.marked_bytes);
  }
}

TEST_F(MinorCostTest, OnlyOldToYoungStoresDirtyACard) {
  Mutator& m = Start();
  Local old(m, m.NewArray<Words>(100));
  m.Collect();
  Local young(m, m.New<Cell>());
  m.Store(old, 0, Ref(old));
  m.Store(old, 20, Int(5));
  m.Fill(&Elements(old)[40], 20, Ref(old));
  m.Copy(&Elements(old)[70], &Elements(old)[40], 20);
  m.Store(young, &Cell::head, Ref(young));
  m.Store(young, &Cell::tail, Ref(old));
  EXPECT_EQ(Cost(Collection::kMinor, &Stats::cards_scanned), 0U);
}

}  // namespace
}  // namespace tenure::test
