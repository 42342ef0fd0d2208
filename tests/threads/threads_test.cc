// Several mutators in one heap. `--config=tsan` runs this file too.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tests/support/support.h"

namespace tenure::test {
namespace {

using namespace std::chrono_literals;

using WeakNode = WeakRef<kFirstFreeId, Node*>;
using Pair = Ephemeron<kFirstFreeId + 1, Node*, Node*>;

AttachedMutator Attach(Heap& heap) {
  absl::StatusOr<AttachedMutator> mutator = heap.Attach();
  Require(mutator.status());
  return *std::move(mutator);
}

// A thread with a mutator, which is attached before the constructor returns.
class Worker {
 public:
  Worker(Heap& heap, std::function<void(Mutator&)> body)
      : first_(heap.mutator()), thread_([m = Attach(heap), body = std::move(body)]() mutable {
          body(*m);
          m.reset();
        }) {}
  ~Worker() {
    const BlockingScope blocking(first_);
    thread_.join();
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

 private:
  Mutator& first_;
  std::thread thread_;
};

// The first mutator is thread 0.
void RunTogether(Heap& heap, const std::function<void(Mutator&, int thread)>& body) {
  const Worker one(heap, [&](Mutator& m) { body(m, 1); });
  const Worker two(heap, [&](Mutator& m) { body(m, 2); });
  body(heap.mutator(), 0);
}
constexpr int kThreads = 3;

void Poll(Mutator& m, const std::atomic<bool>& flag) {
  for (; !flag; std::this_thread::yield()) m.Safepoint();
}

std::unique_lock<std::mutex> Lock(Mutator& m, std::mutex& mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock.owns_lock()) {
    const BlockingScope blocking(m);
    lock.lock();
  }
  return lock;
}

class SafepointTest : public ModeTest {};
TENURE_TEST_IN_EVERY_MODE(SafepointTest);

TEST_P(SafepointTest, ACollectionWaitsForARunningMutator) {
  Mutator& m = Start();
  const Local list(m, NewList(m, 10));
  const Worker collector(heap(), [](Mutator& other) { other.Collect(); });
  StallUntilAskedToStop(m);
  EXPECT_EQ(collections(), 0);
  {
    const NoCollectScope scope(m);
    const Node* raw = list;
    m.Safepoint();
    EXPECT_TRUE(Churn(m, kMiB));
    EXPECT_EQ(collections(), 0);
    EXPECT_EQ(list.get(), raw);
  }
  m.Safepoint();
  EXPECT_EQ(stats().major_collections, 1);
  EXPECT_TRUE(IsList(list, 10));
}

TEST_P(SafepointTest, ARootRangeOutlivesTheMutatorThatMadeIt) {
  Mutator& m = Start();
  Node* stack[1] = {};
  Node** top = std::end(stack);
  std::optional<RootRange<Node*>> fiber;
  {
    const Worker maker(heap(), [&](Mutator& other) {
      fiber.emplace(other, "fiber", stack, &top);
      stack[0] = NewList(other, 10);
      fiber->Suspend();
    });
  }
  m.Collect();
  fiber->Resume();
  EXPECT_TRUE(IsList(stack[0], 10));
  fiber.reset();
  m.Collect();
  EXPECT_EQ(stats().live_bytes, 0);
}

TEST_P(SafepointTest, AllocationIsASafepoint) {
  Mutator& m = Start();
  const Worker collector(heap(), [](Mutator& other) { other.Collect(); });
  StallUntilAskedToStop(m);
  const Local node(m, NewNode(m, 7));
  EXPECT_EQ(stats().major_collections, 1);
  EXPECT_EQ(node->value, 7);
}

TEST_P(SafepointTest, AStoppedMutatorGivesUpItsBuffer) {
  Mutator& m = Start();
  Local<Node*> list(m);
  std::atomic<bool> has_buffer = false;
  std::atomic<bool> has_collected = false;
  {
    const Worker collector(heap(), [&](Mutator& other) {
      Poll(other, has_buffer);
      // With a buffer after it, the rest of the first cannot simply go back to the nursery.
      EXPECT_NE(NewNode(other, 0), nullptr);
      other.Collect();
      has_collected = true;
    });
    EXPECT_EQ(GrowList(m, list, 10), 10);
    has_buffer = true;
    Poll(m, has_collected);
    EXPECT_EQ(GrowList(m, list, 10), 10);
  }
  ASSERT_TRUE(IsSound(heap()));
  EXPECT_TRUE(IsList(list, 20));
}

// E1.
TEST_P(SafepointTest, ABlockedMutatorHoldsNothingUpAndKeepsItsRoots) {
  Mutator& m = Start("check=1");
  const Local list(m, NewList(m, 10));
  const Local<Word> tagged(m, Ref(NewList(m, 5)));
  const Node* before = list;
  {
    const Worker collector(heap(), [](Mutator& other) { other.Collect(); });
    StallUntilAskedToStop(m);
  }
  EXPECT_EQ(stats().live_bytes, 15 * kNodeBytes);
  EXPECT_EQ(list.get() != before, moves());
  EXPECT_TRUE(IsList(list, 10));
  EXPECT_TRUE(IsList(As<Node>(tagged), 5));
}

// E1. The first mutator is blocked, so the collection waits for the leaver alone.
TEST_P(SafepointTest, LeavingLetsAWaitingCollectionGoAhead) {
  Mutator& m = Start();
  AttachedMutator leaver = Attach(heap());
  const BlockingScope blocking(m);
  ASSERT_TRUE(Churn(*leaver, kKiB));
  std::thread collector([&] { Attach(heap())->Collect(); });
  StallUntilAskedToStop(*leaver);
  EXPECT_EQ(collections(), 0);
  leaver.reset();
  collector.join();
  EXPECT_EQ(collections(), 1);
}

// E1.
TEST_P(SafepointTest, ANewcomerStopsForACollectionThatIsAlreadyWaiting) {
  Mutator& m = Start();
  const Worker collector(heap(), [](Mutator& other) { other.Collect(); });
  StallUntilAskedToStop(m);
  const AttachedMutator newcomer = Attach(heap());
  const BlockingScope blocking(m);
  newcomer->Safepoint();
  EXPECT_EQ(collections(), 1);
}

// E1.
TEST_P(SafepointTest, ThreadsComeAndGoWhileAnotherCollects) {
  Mutator& m = Start("heap_limit=8M");
  std::atomic<bool> is_over = false;
  std::vector<Handle<Node*>> lists;
  std::thread visitor([&] {
    for (size_t length = 0; length < 60; ++length) {
      const AttachedMutator other = Attach(heap());
      lists.emplace_back(*other, NewList(*other, length));
    }
    is_over = true;
  });
  for (int i = 0; !is_over; ++i) m.Collect(static_cast<Collection>(i % 3));
  visitor.join();
  m.Collect();
  EXPECT_EQ(stats().allocated_bytes, 59 * 60 / 2 * kNodeBytes);
  EXPECT_EQ(stats().live_bytes, stats().allocated_bytes);
  for (size_t i = 0; i < lists.size(); ++i) EXPECT_TRUE(IsList(lists[i].Get(m), i));
}

TEST_P(SafepointTest, ThreadsThatFillTheHeapGetNullAndKeepTheirLists) {
  Start("heap_limit=1M");
  std::atomic<size_t> total = 0;
  RunTogether(heap(), [&](Mutator& m, int /*thread*/) {
    Local<Node*> list(m);
    const size_t length = GrowList(m, list);
    EXPECT_TRUE(IsList(list, length));
    total += length;
  });
  EXPECT_GT(total * kNodeBytes, 256 * kKiB);
  EXPECT_TRUE(IsSound(heap()));
}

TEST_P(SafepointTest, ThreadsAgreeOnAHash) {
  constexpr size_t kCount = 500;
  Mutator& first = Start();
  const Handle list(first, NewList(first, kCount));
  std::vector<uint32_t> hashes[kThreads];
  RunTogether(heap(), [&](Mutator& m, int thread) {
    for (Local node(m, list.Get(m)); node.get() != nullptr; node = node->next) {
      hashes[thread].push_back(m.IdentityHash(node));
      if (node->value % 200 == thread) m.Collect(Collection::kMinor);
    }
  });
  EXPECT_EQ(std::set(hashes[0].begin(), hashes[0].end()).size(), kCount);
  EXPECT_EQ(hashes[1], hashes[0]);
  EXPECT_EQ(hashes[2], hashes[0]);
}

// Threads trade lists through a table, and use the rest of the API on what they get.
class Market {
 public:
  explicit Market(Heap& heap)
      : heap_(heap), table_(heap.mutator(), heap.mutator().NewArray<Nodes>(kSlots)) {}

  void Run(Mutator& m, int thread, int rounds) {
    std::mt19937 random(thread);
    for (int round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
      Local list(m, NewList(m, 1 + random() % 8));
      Label label = {static_cast<size_t>(list->value) + 1, m.IdentityHash(list)};
      Trade(m, random() % kSlots, list, label);
      if (list.get() == nullptr) continue;
      Use(m, list, (round + thread) % kUses);
      EXPECT_TRUE(IsList(list, label.length));
      EXPECT_EQ(m.IdentityHash(list), label.hash);
    }
  }

  int unfinalized() const { return unfinalized_; }

 private:
  static constexpr size_t kSlots = 16;
  static constexpr int kUses = 12;

  struct Label {
    size_t length = 0;
    uint32_t hash = 0;
  };

  void Trade(Mutator& m, size_t slot, Local<Node*>& list, Label& label) {
    const auto lock = Lock(m, mutex_);
    Node* theirs = Elements(table_.Get(m))[slot];
    m.Store(table_.Get(m), slot, list);
    list = theirs;
    std::swap(label, labels_[slot]);
  }

  static void Finalize(Mutator& /*m*/, void* object, void* context) {
    const auto* list = static_cast<Node*>(object);
    EXPECT_TRUE(IsList(list, list->value + 1));
    --static_cast<Market*>(context)->unfinalized_;
  }

  void Use(Mutator& m, Local<Node*>& list, int use) {
    switch (use) {
      case 0: {
        const Node* pinned = m.Pin(list);
        EXPECT_TRUE(Churn(m, kKiB));
        EXPECT_EQ(list.get(), pinned);
        return m.Unpin(pinned);
      }
      case 1: {
        const Handle handle(m, list);
        list = nullptr;
        m.Collect(Collection::kMinor);
        list = handle.Get(m);
        return handle.Release(m);
      }
      case 2:
        ++unfinalized_;
        m.AddFinalizer(list, Finalize, this);
        m.RunFinalizers();
        break;
      case 3: {
        const absl::StatusOr<Type> type =
            heap_.Register({.name = "Box", .fixed_bytes = 8, .fields = {{"list"}}});
        Require(type.status());
        const Local box(m, static_cast<Node**>(m.Allocate(*type)));
        m.StoreAt(box.get(), list);
        list = nullptr;
        EXPECT_TRUE(Churn(m, kKiB));
        list = *box;
        break;
      }
      case 4:
        EXPECT_EQ(std::ranges::count(TakeCensus(m), "Nodes", &CensusEntry::type), 1);
        EXPECT_TRUE(WhyAlive(m, list).is_reachable);
        break;
      case 5: {
        const Local weak(m, m.New<WeakNode>(list));
        m.CollectFor(0ns);
        EXPECT_EQ(weak->Get(m), list.get());
        break;
      }
      case 6:
        EXPECT_TRUE(IsPattern(NewPattern(m, 9 * kKiB), 9 * kKiB));
        break;
      case 7: {
        const Local anchor(m, m.New<Anchor>(list, Word{0}));
        list = nullptr;
        m.Collect(Collection::kIncremental);
        list = anchor->node;
        break;
      }
      case 8:
        EXPECT_TRUE(heap_.SetLimit(8 * kMiB).ok());
        EXPECT_LE(heap_.stats().committed_bytes, 8 * kMiB);
        break;
      default:
        m.CollectFor(2us);
    }
  }

  Heap& heap_;
  const Handle<Nodes*> table_;
  std::mutex mutex_;
  Label labels_[kSlots];
  std::atomic<int> unfinalized_ = 0;
};

TEST_P(SafepointTest, ThreadsShareObjectsAndTheWholeApi) {
  for (const std::string options :
       {"gc_threads=1", "nursery=32K,check=1", "stress=40,pause_target=off", "pause_target=1us",
        "pause_target=1us,stress=20,check=1", "pause_target=100us,gc_threads=2"}) {
    if (semispace() && options.find("us") != std::string::npos) continue;
    SCOPED_TRACE(options);
    Mutator& first = Start("heap_limit=8M," + options);
    Require(heap().Register<WeakNode>());
    // Enough for helpers to start.
    const size_t ballast_length = heap().options().gc_threads > 1 ? 5000 : 0;
    const Local ballast(first, NewList(first, ballast_length));
    Market market(heap());
    RunTogether(heap(), [&](Mutator& m, int thread) { market.Run(m, thread, 72); });
    EXPECT_TRUE(IsSound(heap()));
    EXPECT_TRUE(IsList(ballast, ballast_length));
    first.FinalizeAll();
    EXPECT_EQ(market.unfinalized(), 0);
  }
}

class SharedMarkingTest : public ModeTest {};
TENURE_TEST_IN_MODES(SharedMarkingTest, Mode::kGenerational, Mode::kMarkSweep);

TEST_P(SharedMarkingTest, EveryMutatorHasTheBarrierAndTheWeakReadsOfTheCycle) {
  for (const bool attaches_first : {true, false}) {
    Mutator& m = Start("pause_target=1us");
    Require(heap().Register<WeakNode>());
    const Handle list(m, NewList(m, 200));
    const Local holder(m, NewNode(m, 0));
    Local target(m, NewNode(m, 0));
    // The first to be marked is the last to be cleared.
    const Handle late(m, m.New<WeakNode>(target));
    const Local early(m, m.New<WeakNode>(target));
    m.Collect();
    target = nullptr;

    const BlockingScope blocking(m);
    AttachedMutator other = Attach(heap());
    other->Collect(Collection::kIncremental);
    for (int step = 0; step < 6; ++step) ASSERT_TRUE(other->CollectFor(0ns));
    if (!attaches_first) other = Attach(heap());
    Node* last = list.Get(*other);
    while (last->value != 3) last = last->next;
    other->Store(holder->next, last->next);
    other->Store(last->next, nullptr);
    while (late.Get(*other)->Get(*other) != nullptr) ASSERT_TRUE(other->CollectFor(0ns));
    if (!attaches_first) other = Attach(heap());
    EXPECT_EQ(early->Get(*other), nullptr);
    EXPECT_FALSE(other->CollectFor(1h));
    EXPECT_TRUE(IsSound(heap()));
    EXPECT_TRUE(IsList(holder->next, 3));
  }
}

class OldAndYoungTest : public HeapTest {};

// Inline constructors have no barrier, so a buffer in old space must close before anything is
// young.
TEST_F(OldAndYoungTest, AMutatorThatAllocatesOldCanBeHandedAYoungObject) {
  Mutator& m = Start("heap_limit=1M,nursery=64K,address_space=256M");
  Local<Node*> filler(m);
  do {
    ASSERT_EQ(GrowList(m, filler, 100), 100);
  } while (heap().SpaceOf(filler) == Space::kYoung);

  const Handle<Node*> gift(m, nullptr);
  {
    std::atomic<bool> is_given = false;
    const Worker giver(heap(), [&](Mutator& other) {
      Require(heap().SetLimit(16 * kMiB));
      gift.Set(other, NewNode(other, 7));
      is_given = true;
    });
    Poll(m, is_given);
    EXPECT_EQ(heap().SpaceOf(gift.Get(m)), Space::kYoung);
    filler = NewNode(m, 0, gift.Get(m));
  }
  ASSERT_TRUE(IsSound(heap()));
  m.Collect();
  EXPECT_TRUE(IsPromoted(heap(), filler->next, 7));
}

struct Link : ArrayOf<kFirstFreeId + 2, uint8_t> {
  static auto Describe() { return Layout<Link>("Link").Field("next", &Link::next); }
  explicit Link(Link* rest) : next(rest) {}
  Field<Link*> next;
};

// All of it survives, so the heap turns to allocating old, and now and then samples eden again.
TEST_F(OldAndYoungTest, ThreadsBuildOneListAcrossTheSwitches) {
  Mutator& first = Start("heap_limit=256M,pause_target=500us");
  Require(heap().Register<Link>());
  const Handle<Link*> list(first, nullptr);
  std::mutex mutex;
  size_t length = 0;
  int switches = 0;
  Space space = Space::kYoung;
  RunTogether(heap(), [&](Mutator& m, int /*thread*/) {
    while (true) {
      const auto lock = Lock(m, mutex);
      if (switches >= 3) return;
      Link* link = m.NewArray<Link>(2 * kKiB, list.Get(m));
      ASSERT_NE(link, nullptr);
      list.Set(m, link);
      ++length;
      switches += std::exchange(space, heap().SpaceOf(link)) != heap().SpaceOf(link) ? 1 : 0;
    }
  });
  ASSERT_TRUE(IsSound(heap()));
  for (const Link* link = list.Get(first); link != nullptr; link = link->next) --length;
  EXPECT_EQ(length, 0);
}

}  // namespace
}  // namespace tenure::test
