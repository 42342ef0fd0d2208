// Weak references and ephemerons, as objects and as edges that a callback reports.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "tests/support/support.h"

namespace tenure::test {
namespace {

// Immediates in the low-bit encoding.
constexpr Word kNoKey = 0xDEAD;
constexpr Word kNoValue = 0xBEEF;

using Weak = WeakRef<kFirstFreeId, Word>;
using LongWeak = WeakRef<kFirstFreeId + 1, Word, Clear::kAfterRevival>;
using WeakPointer = WeakRef<kFirstFreeId + 2, Node*>;
using Pair = Ephemeron<kFirstFreeId + 3, Word, Word>;

struct WeakArray : ArrayOf<kFirstFreeId + 4, Word> {
  static auto Describe() { return Layout<WeakArray>("WeakArray"); }
  void Trace(Tracer& tracer) {
    for (Word& slot : Elements(this)) tracer.VisitWeak(slot, kNoKey);
  }
};

// Keys and values alternate.
struct WeakMap : ArrayOf<kFirstFreeId + 5, Word> {
  static auto Describe() { return Layout<WeakMap>("WeakMap"); }
  void Trace(Tracer& tracer) {
    const auto slots = Elements(this);
    for (size_t i = 0; i < slots.size(); i += 2) {
      tracer.VisitEphemeron(slots[i], slots[i + 1], kNoKey, kNoValue);
    }
  }
};

void Ignore(Mutator& /*m*/, void* /*object*/, void* /*context*/) {}

class WeakTest : public ModeTest {
 protected:
  Mutator& StartWith(const std::string& options = "check=1", size_t mark_stack_entries = 0) {
    Mutator& m = Start(options, LowBitHost(), {.mark_stack_entries = mark_stack_entries});
    Require(heap().Register<Weak, LongWeak, WeakPointer, Pair, WeakArray, WeakMap>());
    return m;
  }

  // Runs `body` on a new heap, for a minor and then for a major first collection.
  void ForEachCollection(absl::FunctionRef<void(Mutator&, Collection)> body) {
    for (const char* options : {"check=1", "check=0"}) {
      for (const Collection collection : {Collection::kMinor, Collection::kMajor}) {
        SCOPED_TRACE(::testing::Message() << options << ", major " << static_cast<int>(collection));
        body(StartWith(options), collection);
      }
    }
  }
};
TENURE_TEST_IN_EVERY_MODE(WeakTest);

TEST_P(WeakTest, ReferenceFollowsItsTargetAndThenBecomesItsClearedValue) {
  ForEachCollection([&](Mutator& m, Collection collection) {
    Local node(m, NewNode(m, 1));
    Local pointer(m, m.New<WeakPointer>(node));
    Local tagged(m, m.New<Weak>(Ref(node) | 2, kNoKey));
    Local immediate(m, m.New<Weak>(Int(3), kNoKey));
    Local outside(m, m.New<Weak>(Ref(this), kNoKey));
    m.Collect(collection);
    EXPECT_EQ(pointer->Get(m), node.get());
    EXPECT_EQ(tagged->Get(m), Ref(node) | 2);
    node = nullptr;
    m.Collect(collection);
    EXPECT_EQ(pointer->Get(m), nullptr);
    EXPECT_EQ(tagged->Get(m), kNoKey);
    EXPECT_EQ(immediate->Get(m), Int(3));
    EXPECT_EQ(outside->Get(m), Ref(this));
  });
}

TEST_P(WeakTest, ConstructorArgumentIsFollowedOrClearedWhenTheAllocationCollects) {
  Mutator& m = StartWith("stress=1,check=1");
  for (int i = 0; i < 50; ++i) {
    Local node(m, NewNode(m, i));
    const WeakPointer* weak = m.New<WeakPointer>(node);
    EXPECT_EQ(weak->Get(m), node.get());
    // Nothing else holds these, but they were passed to a constructor.
    const Node* unrooted = m.New<WeakPointer>(NewNode(m, i))->Get(m);
    EXPECT_TRUE(unrooted == nullptr || unrooted->value == i);
    const Word value = Ref(NewNode(m, i));
    const Pair* pair = m.New<Pair>(Ref(node), value);
    EXPECT_EQ(As<Node>(pair->Value(m))->value, i);
  }
}

TEST_P(WeakTest, EdgeIsForwardedOrClearedForEveryAgeOfHolderAndTarget) {
  constexpr int kLarge = 3;  // Below that, the number of minor collections survived.
  const auto length = [](int age) { return age == kLarge ? kLargeLength : 1; };
  for (const char* options : {"check=1", "check=0"}) {
    Mutator& m = StartWith(options);
    for (int scenario = 0; scenario < 4 * 4 * 4; ++scenario) {
      const int holder_age = scenario % 4, target_age = scenario / 4 % 4,
                dropped_at = scenario / 16;
      SCOPED_TRACE(::testing::Message() << options << ", scenario " << scenario);
      Local<WeakArray*> holder(m);
      Local<Nodes*> target(m);
      for (int age = kLarge; age >= 0; --age) {
        if (holder_age == age) holder = m.NewArray<WeakArray>(length(age));
        if (target_age == age) target = m.NewArray<Nodes>(length(age));
        if (age == 1 || age == 2) m.Collect(Collection::kMinor);
      }
      m.StoreAt(&Elements(holder).back(), Ref(target));
      Word expected = Ref(target);
      for (int round = 0; round < 5; ++round) {
        if (round == dropped_at) target = nullptr;
        const bool is_full = round == 4 || !generational();
        const bool can_die = is_full || heap().SpaceOf(As<void>(expected)) == Space::kYoung;
        m.Collect(is_full ? Collection::kMajor : Collection::kMinor);
        expected = target.get() != nullptr ? Ref(target) : can_die ? kNoKey : expected;
        ASSERT_EQ(m.LoadWeak(Elements(holder).back(), kNoKey), expected) << "round " << round;
      }
    }
  }
}

TEST_P(WeakTest, RootCallbackReportsWeakEdgesEvenTwice) {
  ForEachCollection([&](Mutator& m, Collection collection) {
    Local key(m, NewNode(m, 1));
    std::vector<Word> slots = {Ref(key), Ref(NewNode(m, 2)), Ref(key), Ref(NewNode(m, 3))};
    const RootCallback report = [](Tracer& tracer, void* context) {
      Word* words = static_cast<Word*>(context);
      for (int i = 0; i < 2; ++i) {
        tracer.VisitWeak(words[0], kNoKey);
        tracer.VisitWeak(words[1], kNoKey);
        tracer.VisitEphemeron(words[2], words[3], kNoKey, kNoValue);
      }
    };
    heap().AddRootCallback("weak", report, slots.data());
    for (int round = 0; round < 3; ++round) {
      m.Collect(collection);
      ASSERT_EQ(slots, (std::vector<Word>{Ref(key), kNoKey, Ref(key), slots[3]}));
      ASSERT_EQ(As<Node>(slots[3])->value, 3);
    }
    key = nullptr;
    m.Collect();
    EXPECT_EQ(slots, (std::vector<Word>{kNoKey, kNoKey, kNoKey, kNoValue}));
  });
}

TEST_P(WeakTest, ValueThatPointsBackDoesNotKeepItsKey) {
  ForEachCollection([&](Mutator& m, Collection collection) {
    Local key(m, NewNode(m, 1));
    const Word value = Ref(NewNode(m, 2, key));
    Local pair(m, m.New<Pair>(Ref(key), value, kNoKey, kNoValue));
    m.Collect(collection);
    EXPECT_EQ(pair->Key(m), Ref(key));
    EXPECT_EQ(As<Node>(pair->Value(m))->next.get(), key.get());
    key = nullptr;
    m.Collect(collection);
    EXPECT_EQ(pair->Key(m), kNoKey);
    EXPECT_EQ(pair->Value(m), kNoValue);
  });
}

TEST_P(WeakTest, KeyOutsideTheNurseryKeepsAYoungValueAndADeadEphemeronKeepsNothing) {
  ForEachCollection([&](Mutator& m, Collection collection) {
    Local anchor(m, m.New<Anchor>());
    Local map(m, m.NewArray<WeakMap>(kLargeLength + 1));
    const Word keys[] = {Ref(anchor), Int(5), Ref(this)};
    for (int i = 0; i < 3; ++i) {
      m.StoreAt(&Elements(map)[200 * i], keys[i]);
      m.StoreAt(&Elements(map)[200 * i + 1], Ref(NewNode(m, i)));
    }
    Local watcher(m, m.New<Weak>(Ref(NewNode(m, 9)), kNoKey));
    ASSERT_NE(m.New<Pair>(Ref(anchor), watcher->Get(m)), nullptr);
    for (int round = 0; round < 3; ++round) {
      m.Collect(collection);
      ASSERT_TRUE(IsSound(heap()));
      for (int i = 0; i < 3; ++i) ASSERT_EQ(As<Node>(Elements(map)[200 * i + 1])->value, i);
      EXPECT_EQ(watcher->Get(m), kNoKey);
    }
  });
}

TEST_P(WeakTest, WeakObjectsThatOnlyAnEphemeronReachesAreProcessed) {
  ForEachCollection([&](Mutator& m, Collection collection) {
    Local key(m, NewNode(m, 1));
    const Word doomed = Ref(NewNode(m, 2));
    const Word inner = Ref(m.New<Pair>(Ref(key), Ref(m.New<Weak>(doomed, kNoKey))));
    Local outer(m, m.New<Pair>(Ref(key), inner));
    m.Collect(collection);
    EXPECT_EQ(As<Weak>(As<Pair>(outer->Value(m))->Value(m))->Get(m), kNoKey);
  });
}

TEST_P(WeakTest, ShuffledChainOfEphemeronsTakesLinearWork) {
  constexpr size_t kCount = 100'000;
  constexpr unsigned kSeed = 1;
  std::vector<size_t> order(kCount);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(kSeed));
  SCOPED_TRACE(::testing::Message() << "seed " << kSeed);
  for (const Collection collection : {Collection::kMinor, Collection::kMajor}) {
    Mutator& m = StartWith("nursery=16M,heap_limit=256M");
    Local pairs(m, m.NewArray<Words>(kCount));
    Local<Word> head(m, Ref(NewNode(m, 0)));
    for (const size_t place : order) {
      const Word key = Ref(NewNode(m, 0));
      m.Store(pairs, place, Ref(m.New<Pair>(key, head, kNoKey, kNoValue)));
      head = key;
    }
    ASSERT_EQ(collections(), 0U);
    const auto cleared = [&] {
      return std::count_if(Elements(pairs).begin(), Elements(pairs).end(),
                           [&](Word pair) { return As<Pair>(pair)->Value(m) == kNoValue; });
    };
    const uint64_t visits = Cost(collection, &Stats::weak_visits);
    EXPECT_GE(visits, kCount);
    EXPECT_LE(visits, 10 * kCount);
    EXPECT_EQ(cleared(), 0);
    head = 0;
    EXPECT_LE(Cost(Collection::kMajor, &Stats::weak_visits), 10 * kCount);
    EXPECT_EQ(cleared(), static_cast<ptrdiff_t>(kCount));
  }
}

TEST_P(WeakTest, ChainThroughEverySpaceSurvivesATinyMarkStack) {
  constexpr size_t kCount = 300;
  for (const size_t mark_stack_entries : {0, 4}) {
    Mutator& m = StartWith("check=1", mark_stack_entries);
    Local maps(m, m.NewArray<Words>(kCount));
    Local<Word> head(m, Int(0));
    for (size_t i = 0; i < kCount; ++i) {
      Local key(m, i % 3 == 0 ? Ref(m.New<Anchor>())
                              : Ref(m.NewArray<Nodes>(i % 10 == 1 ? kLargeLength : 1)));
      WeakMap* map = m.NewArray<WeakMap>(i % 7 == 0 ? kLargeLength + 1 : 2);
      m.StoreAt(&Elements(map)[0], key);
      m.StoreAt(&Elements(map)[1], head);
      m.Store(maps, i * 77 % kCount, Ref(map));
      head = key;
      if (i % 100 == 50) m.Collect(Collection::kMinor);
    }
    for (const bool dropped : {false, true}) {
      if (dropped) head = 0;
      m.Collect();
      for (const Word map : Elements(maps)) {
        ASSERT_EQ(Elements(As<WeakMap>(map))[1] == kNoValue, dropped);
      }
    }
  }
}

TEST_P(WeakTest, FullCollectionClearsBeforeRevivalWhateverTheAges) {
  for (int ages = 0; ages < 4; ++ages) {
    SCOPED_TRACE(ages);
    Mutator& m = StartWith();
    Local<Node*> parent(m);
    Local<Node*> child(m);
    for (const int is_old : {1, 0}) {
      if (ages % 2 == is_old) parent = NewNode(m, 0);
      if (ages / 2 == is_old) child = NewNode(m, 1);
      if (is_old == 1) m.Collect();
    }
    m.Store(parent->next, child);
    m.AddFinalizer(parent, Ignore);
    m.AddFinalizer(child, Ignore);
    Local before(m, m.New<Weak>(Ref(child), kNoKey));
    Local after(m, m.New<LongWeak>(Ref(child), kNoKey));
    parent = child = nullptr;
    m.Collect();
    EXPECT_EQ(m.pending_finalizers(), 2U);
    EXPECT_EQ(before->Get(m), kNoKey);
    EXPECT_NE(after->Get(m), kNoKey);
  }
}

TEST_P(WeakTest, PinningAKeyOrAHolderKeepsItsEdges) {
  for (const char* options : {"check=1", "check=0", "stress=1,check=1"}) {
    Mutator& m = StartWith(options);
    Local key(m, NewNode(m, 1));
    m.Store(key->next, key);
    const Word value = Ref(NewNode(m, 2));
    Local pair(m, m.New<Pair>(Ref(key), value, kNoKey, kNoValue));
    const Pair* pinned_pair = m.Pin(pair);
    const Node* pinned_key = m.Pin(key);
    key = nullptr;
    for (int i = 0; i < 3; ++i) {
      m.Collect(i < 2 ? Collection::kMinor : Collection::kMajor);
      ASSERT_EQ(pinned_pair->Key(m), Ref(pinned_key));
      EXPECT_EQ(pinned_key->next.get(), pinned_key);
      EXPECT_EQ(As<Node>(pinned_pair->Value(m))->value, 2);
    }
    m.Unpin(pinned_key);
    m.Collect();
    EXPECT_EQ(pinned_pair->Value(m), kNoValue);
  }
}

TEST_P(WeakTest, EdgeChoosesWhetherItClearsBeforeOrAfterRevival) {
  ForEachCollection([&](Mutator& m, Collection collection) {
    Node* child = NewNode(m, 1);
    Node* finalizable = NewNode(m, 2, child);
    m.AddFinalizer(finalizable, Ignore);
    Local before(m, m.New<Weak>(Ref(child), kNoKey));
    Local after(m, m.New<LongWeak>(Ref(child), kNoKey));
    Local pair(m, m.New<Pair>(Ref(finalizable), Ref(NewNode(m, 3)), kNoKey, kNoValue));
    for (int round = 0; round < 2; ++round) {
      m.Collect(collection);
      EXPECT_EQ(before->Get(m), kNoKey);
      ASSERT_NE(pair->Key(m), kNoKey);
      EXPECT_EQ(after->Get(m), Ref(As<Node>(pair->Key(m))->next));
      EXPECT_EQ(As<Node>(pair->Value(m))->value, 3);
    }
    EXPECT_EQ(m.RunFinalizers(), 1U);
    m.Collect();
    EXPECT_EQ(after->Get(m), kNoKey);
    EXPECT_EQ(pair->Value(m), kNoValue);
  });
}

TEST_P(WeakTest, RevivedObjectsWeakReferencesAreValidOrCleared) {
  ForEachCollection([&](Mutator& m, Collection collection) {
    Local alive(m, NewNode(m, 1));
    Local<Cell*> revived(m);
    const Word to_dead = Ref(m.New<Weak>(Ref(NewNode(m, 2)), kNoKey));
    const FinalizerCallback revive = [](Mutator&, void* object, void* root) {
      *static_cast<Local<Cell*>*>(root) = static_cast<Cell*>(object);
    };
    m.AddFinalizer(m.New<Cell>(Ref(m.New<Weak>(Ref(alive), kNoKey)), to_dead), revive, &revived);
    m.Collect(collection);
    ASSERT_EQ(m.RunFinalizers(), 1U);
    for (int round = 0; round < 3; ++round) {
      EXPECT_EQ(As<Weak>(revived->head)->Get(m), Ref(alive));
      EXPECT_EQ(As<Weak>(revived->tail)->Get(m), kNoKey);
      m.Collect(collection);
    }
  });
}

TEST_P(WeakTest, ThrowawayKeysDieYoungAndTheHeapLevelsOff) {
  constexpr size_t kSlots = 4096;
  Mutator& m = StartWith("");
  Local table(m, m.NewArray<WeakArray>(kSlots));
  uint64_t early_peak = 0;
  for (size_t i = 0; i < 10'000'000; ++i) {
    const Word key = Ref(NewNode(m, i));
    m.StoreAt(&Elements(table)[i % kSlots], key);
    if (i == 2'000'000) early_peak = stats().peak_committed_bytes;
  }
  EXPECT_EQ(stats().copied_bytes, 0U);
  EXPECT_LT(early_peak, 32 * kMiB);
  EXPECT_LE(stats().peak_committed_bytes, early_peak + kMiB);
}

using WeakCostTest = WeakTest;
TENURE_TEST_IN_MODES(WeakCostTest, Mode::kGenerational);

TEST_P(WeakCostTest, MinorCollectionVisitsNothingThatIsOld) {
  constexpr size_t kCount = 1'000'000;
  Mutator& m = StartWith("heap_limit=1G");
  const Type hooked =
      Register({.name = "Hooked", .release = [](void*, void*) { return size_t{0}; }});
  std::vector<Handle<Cell*>> handles(kCount);
  for (Handle<Cell*>& handle : handles) {
    Local key(m, Ref(m.Allocate(hooked)));
    m.AddFinalizer(As<void>(key), Ignore);
    Local weak(m, Ref(m.New<Weak>(key)));
    const Word pair = Ref(m.New<Pair>(key, weak));
    handle = Handle(m, m.New<Cell>(key, pair));
  }
  EXPECT_GE(Cost(Collection::kMajor, &Stats::weak_visits), 4 * kCount);
  ASSERT_TRUE(Churn(m, kKiB));
  EXPECT_EQ(Cost(Collection::kMinor, &Stats::weak_visits), 0U);
  EXPECT_EQ(Cost(Collection::kMinor, &Stats::roots_visited), 0U);
  EXPECT_EQ(m.pending_finalizers(), 0U);
  for (const Handle<Cell*>& handle : handles) handle.Release(m);
}

}  // namespace
}  // namespace tenure::test
