// Plants an embedder's mistakes, and expects each to stop the program at the faulty line.
#include <sys/wait.h>

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "absl/base/config.h"
#include "tests/support/support.h"

namespace tenure::test {
namespace {

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
constexpr bool kAsan = true;
#else
constexpr bool kAsan = false;
#endif

using Action = absl::FunctionRef<void()>;

AssertionResult Stops(Action action, Phrases phrases) {
  return Stopped(RunInChild(action), phrases);
}

// A callback whose context is an Action.
template <class Argument>
void RunAction(Argument& /*argument*/, void* action) {
  (*static_cast<Action*>(action))();
}

AssertionResult ReadFaults(const Node* node) {
  const Outcome outcome = RunInChild([&] {
    const int64_t value = *static_cast<const volatile int64_t*>(&node->value);
    ADD_FAILURE() << "it read " << value;
  });
  if (kAsan) return Mentions(outcome.error_output, {"AddressSanitizer"});
  return AssertionResult(WIFSIGNALED(outcome.wait_status) &&
                         WTERMSIG(outcome.wait_status) == SIGSEGV);
}

// Expects every way of storing or rooting `bad` to stop the program.
void ExpectRejectedEverywhere(Mutator& m, Node* bad, std::string_view phrase) {
  NoCollectScope scope(m);
  std::vector<Node*> items(1);
  Buffer* buffer = m.New<Buffer>(&items);
  Node* young = NewNode(m, 0);
  Anchor* old = m.New<Anchor>();
  Cell* cell = m.New<Cell>();
  Nodes* array = m.NewArray<Nodes>(2);
  Local<Node*> local(m);
  const Handle<Node*> handle(m, nullptr);
  const auto rejected = [&](Action action) { return Stops(action, {phrase, "TENURE_OPTIONS="}); };
  EXPECT_TRUE(rejected([&] { m.Store(young->next, bad); }));
  EXPECT_TRUE(rejected([&] { m.Store(old->node, bad); }));
  EXPECT_TRUE(rejected([&] { m.Store(cell->head, Ref(bad)); }));
  EXPECT_TRUE(rejected([&] { m.StoreIn(buffer, items[0], bad); }));
  EXPECT_TRUE(rejected([&] { m.Copy(Elements(array).data(), &bad, 1); }));
  EXPECT_TRUE(rejected([&] { m.Fill(Elements(array).data(), 2, bad); }));
  EXPECT_TRUE(rejected([&] { NewNode(m, 0, bad); }));
  EXPECT_TRUE(rejected([&] { Local rooted(m, bad); }));
  EXPECT_TRUE(rejected([&] { local = bad; }));
  EXPECT_TRUE(rejected([&] { Handle rooted(m, bad); }));
  EXPECT_TRUE(rejected([&] { handle.Set(m, bad); }));
  handle.Release(m);
}

using MovedTest = ModeTest;
TENURE_TEST_IN_MODES(MovedTest, Mode::kGenerational, Mode::kSemispace);

TEST_P(MovedTest, OldAddressFaultsAtItsFirstUseEvenSeveralCollectionsLater) {
  Mutator& m = Start("check=1");
  Local node(m, NewNode(m, 1));
  std::vector<const Node*> stale;
  for (int i = 0; i < 4; ++i) {
    if (heap().SpaceOf(node) == Space::kYoung) stale.push_back(node);
    m.Collect(Collection::kMinor);
    ASSERT_TRUE(Churn(m, kKiB));
    for (const Node* address : stale) EXPECT_TRUE(ReadFaults(address)) << "after collection " << i;
  }
}

TEST_P(MovedTest, OldAddressIsReportedWhenItIsStoredOrRooted) {
  Mutator& m = Start("check=1");
  Local node(m, NewNode(m, 1));
  Node* stale = node;
  m.Collect(Collection::kMinor);
  ExpectRejectedEverywhere(m, stale, "stale");
}

TEST_P(MovedTest, StoreIntoAnObjectThatHasMovedIsReported) {
  Mutator& m = Start("check=1");
  Local array(m, m.NewArray<Nodes>(2));
  Field<Node*>* stale = Elements(array).data();
  m.Collect(Collection::kMinor);
  Node* node = NewNode(m, 1);
  EXPECT_TRUE(Stops([&] { m.Store(*stale, node); }, {"stale", "Local"}));
  EXPECT_TRUE(Stops([&] { m.Fill(stale, 2, node); }, {"stale"}));
  EXPECT_TRUE(Stops([&] { m.Copy(stale, &node, 1); }, {"stale"}));
  EXPECT_TRUE(Stops([&] { m.Retrace(stale); }, {"stale"}));
}

using MisuseTest = ModeTest;
TENURE_TEST_IN_EVERY_MODE(MisuseTest);

TEST_P(MisuseTest, DeadObjectIsPoisoned) {
  Mutator& m = Start("check=1");
  const Type fixed = Register({.name = "Fixed", .fixed_bytes = sizeof(Node), .non_moving = true});
  Local neighbour(m, m.Allocate(fixed));
  auto* dead = static_cast<Node*>(m.Allocate(fixed));
  dead->value = 5;
  m.Collect();
  if (kAsan) {
    EXPECT_TRUE(ReadFaults(dead));
    EXPECT_TRUE(ReadFaults(dead + 100)) << "free memory";
  } else {
    EXPECT_NE(dead->value, 5);
    EXPECT_TRUE(ReadFaults(dead->next)) << "the poison is no valid pointer";
    EXPECT_NE(dead->next.get(), nullptr);
  }
}

TEST_P(MisuseTest, DeadObjectIsReportedWhenItIsStoredOrRooted) {
  Mutator& m = Start("check=1");
  Node* dead = nullptr;
  {
    Local node(m, NewNode(m, 1));
    m.Collect();
    dead = node;
  }
  m.Collect();
  ExpectRejectedEverywhere(m, dead, "stale");
}

TEST_P(MisuseTest, ObjectOfAnotherHeapIsReportedWhenItIsStoredOrRooted) {
  const std::unique_ptr<Heap> other = NewHeap("check=1");
  ExpectRejectedEverywhere(Start("check=1"), NewNode(other->mutator(), 1), "another heap");
}

TEST_P(MisuseTest, StoreThroughTheWrongHeapsMutatorIsReported) {
  const std::unique_ptr<Heap> other = NewHeap("check=1");
  Mutator& m = Start("check=1");
  Anchor* anchor = m.New<Anchor>();
  Node* node = NewNode(m, 1);
  EXPECT_TRUE(Stops([&] { other->mutator().Store(anchor->node, node); }, {"another heap"}));
}

TEST_P(MisuseTest, HandleOfAnotherHeapIsReported) {
  const std::unique_ptr<Heap> other = NewHeap("check=1");
  Mutator& m = Start("check=1");
  // Each is the first in its table.
  const Handle ours(m, NewNode(m, 1));
  const Handle theirs(other->mutator(), NewNode(other->mutator(), 2));
  EXPECT_TRUE(Stops([&] { theirs.Get(m); }, {"Handle", "another heap"}));
  ours.Release(m);
  theirs.Release(other->mutator());
}

TEST_P(MisuseTest, RangeWhoseSlotsMovedWithoutRebaseIsReported) {
  Mutator& m = Start("check=1");
  Node* slots[4] = {};
  Node** top = slots + 3;
  RootRange range(m, "operands", slots + 2, &top);
  top = slots + 1;
  EXPECT_TRUE(Stops([&] { m.Collect(); }, {"operands", "Rebase", "TENURE_OPTIONS="}));
}

TEST_P(MisuseTest, TypeThatLeavesOutAFieldIsReported) {
  Mutator& m = Start("check=1");
  const Type forgetful = Register({.name = "Forgetful", .fixed_bytes = 16, .fields = {{"a", 0}}});
  Local object(m, static_cast<Node**>(m.Allocate(forgetful)));
  Node* node = NewNode(m, 1);
  const auto store_and_collect = [&] {
    m.StoreAt(object.get() + 1, node);
    m.Collect();
  };
  EXPECT_TRUE(Stops(store_and_collect, {"Forgetful", "8", "list"}));
}

TEST_P(MisuseTest, UnregisteredTypeIsReported) {
  struct Stranger : ArrayOf<321, char> {};
  static_assert(Stranger::kTypeId == 321);
  Mutator& m = Start("check=1");
  ASSERT_TRUE(Churn(m, kKiB));
  EXPECT_TRUE(Stops([&] { static_cast<void>(m.NewArray<Stranger>(1)); },
                    {"321", "Register", "TENURE_OPTIONS="}));
}

TEST_P(MisuseTest, TypeThatSharesTheIdOfAnotherIsReported) {
  struct Impostor : ArrayOf<Node::kTypeId, char> {};
  Mutator& m = Start("check=1");
  EXPECT_TRUE(Stops([&] { static_cast<void>(m.NewArray<Impostor>(1)); }, {"Node", "id"}));
}

TEST_P(MisuseTest, LengthForATypeWithNoArrayIsReported) {
  Mutator& m = Start("check=1");
  const Type plain = Register({.name = "Plain", .fixed_bytes = 8});
  EXPECT_TRUE(Stops([&] { static_cast<void>(m.Allocate(plain, 3)); }, {"Plain", "length 3"}));
}

TEST_P(MisuseTest, StoringOrRootingInsideACallbackIsReported) {
  Mutator& m = Start("check=1");
  Anchor* anchor = m.New<Anchor>();
  const auto store = [&] { m.Store(anchor, &Anchor::node, nullptr); };
  const auto root = [&] { Local<Node*> local(m); };
  for (Action action : {Action(store), Action(root)}) {
    const CallbackId id = heap().AddRootCallback("roots", RunAction, &action);
    EXPECT_TRUE(Stops([&] { m.Collect(); }, {"callback"}));
    heap().RemoveCallback(id);
  }
}

// The rest are caught with or without `check`.
class AlwaysCaughtTest : public HeapTest, public ::testing::WithParamInterface<const char*> {
 private:
  std::string BaseOptions() const override { return GetParam(); }
};
INSTANTIATE_TEST_SUITE_P(, AlwaysCaughtTest,
                         ::testing::Values("check=1", "mode=generational", "mode=semispace",
                                           "mode=marksweep"));

TEST_P(AlwaysCaughtTest, AllocatingOrCollectingInsideACallback) {
  const auto allocate = [&] { NewNode(heap().mutator(), 0); };
  const auto collect = [&] { heap().mutator().Collect(); };
  for (Action action : {Action(allocate), Action(collect)}) {
    Mutator& m = Start();
    const auto caught = [&] {
      return Stops([&] { m.Collect(); }, {"callback", "after the collection"});
    };
    CallbackId id = heap().AddRootCallback("roots", RunAction, &action);
    EXPECT_TRUE(caught());
    heap().RemoveCallback(id);

    id = heap().AddAfterTraceCallback(RunAction, &action);
    EXPECT_TRUE(caught());
    heap().RemoveCallback(id);

    const TraceCallback trace = [](void*, Tracer& tracer, void* f) { RunAction(tracer, f); };
    Local traced(m, m.Allocate(Register({.name = "T", .trace = trace, .trace_context = &action})));
    EXPECT_TRUE(caught());
    traced = nullptr;
    EXPECT_TRUE(Stops(
        [&] {
          const ReleaseCallback release = [](void* object, void* f) {
            RunAction(object, f);
            return size_t{0};
          };
          ASSERT_TRUE(
              m.Allocate(Register({.name = "R", .release = release, .release_context = &action})));
          m.Collect();
        },
        {"callback"}));
  }
}

TEST_P(AlwaysCaughtTest, UsingAReleasedHandleEvenOnceItsEntryIsReused) {
  Mutator& m = Start();
  const Handle released(m, NewNode(m, 1));
  released.Release(m);
  const auto expect_caught = [&] {
    EXPECT_TRUE(Stops([&] { released.Get(m); }, {"Handle", "release"}));
    EXPECT_TRUE(Stops([&] { released.Set(m, nullptr); }, {"Handle", "release"}));
    EXPECT_TRUE(Stops([&] { released.Release(m); }, {"Handle", "release"}));
  };
  expect_caught();
  const Handle successor(m, NewNode(m, 2));
  expect_caught();
  successor.Release(m);
}

TEST_P(AlwaysCaughtTest, UsingAHandleThatWasNeverSet) {
  Mutator& m = Start();
  const Handle first(m, NewNode(m, 1));
  EXPECT_TRUE(Stops([&] { Handle<Node*>().Get(m); }, {"Handle"}));
  first.Release(m);
}

TEST_P(AlwaysCaughtTest, RemovingACallbackTwice) {
  Start();
  const CallbackId id = heap().AddRootCallback("roots", RunAction, nullptr);
  heap().RemoveCallback(id);
  EXPECT_TRUE(Stops([&] { heap().RemoveCallback(id); }, {"RemoveCallback", "once"}));
}

TEST_P(AlwaysCaughtTest, ClosingScopesOutOfOrder) {
  Mutator& m = Start();
  EXPECT_TRUE(Stops(
      [&] {
        auto outer = std::make_unique<NoCollectScope>(m);
        NoCollectScope inner(m);
        outer.reset();
      },
      {"NoCollectScope", "order"}));
  const RootMark too_deep = [&] {
    const NoCollectScope gone(m);
    return RootMark(m);
  }();
  EXPECT_TRUE(Stops([&] { too_deep.Restore(m); }, {"RootMark", "order"}));
}

TEST_P(AlwaysCaughtTest, DestroyingALocalThatAMarkHasDropped) {
  Mutator& m = Start();
  const auto drop_twice = [&] {
    const RootMark mark(m);
    const Local<Word> local(m);
    mark.Restore(m);
  };
  EXPECT_TRUE(Stops(drop_twice, {"Local", "RootMark", "before the mark"}));
}

class ThreadMisuseTest : public HeapTest {};

TEST_F(ThreadMisuseTest, InsideABlockingScope) {
  Mutator& m = Start();
  ASSERT_TRUE(Churn(m, kKiB));
  const BlockingScope blocking(m);
  EXPECT_STOPS(NewNode(m, 0), "an allocation inside a BlockingScope", "End the scope");
  EXPECT_STOPS(m.Collect(), "a collection inside a BlockingScope");
  EXPECT_STOPS(m.CollectFor({}), "a collection inside a BlockingScope");
  EXPECT_STOPS(const BlockingScope inner(m), "opening a BlockingScope inside a BlockingScope");
  EXPECT_STOPS(TakeCensus(m), "taking a census inside a BlockingScope");
}

TEST_F(ThreadMisuseTest, ScopesThatDoNotMix) {
  Mutator& m = Start();
  EXPECT_STOPS(internal::EndBlocking(m), "BlockingScope was closed out of order");
  const NoCollectScope scope(m);
  EXPECT_STOPS(const BlockingScope blocking(m), "inside a NoCollectScope", "Pin");
  const AttachedMutator other = *heap().Attach();
  EXPECT_STOPS(TakeCensus(m), "inside a NoCollectScope while other mutators run");
}

TEST_F(ThreadMisuseTest, Detaching) {
  Mutator& m = Start();
  AttachedMutator other = *heap().Attach();
  EXPECT_STOPS(AttachedMutator(&m).reset(), "first mutator was detached", "BlockingScope");
  EXPECT_STOPS(const Local<Node*> local(*other); other.reset(), "detached with a Local");
  EXPECT_STOPS(const Local<Word> local(*other); other.reset(), "detached with a Local");
  EXPECT_STOPS(const NoCollectScope scope(*other); other.reset(), "NoCollectScope open");
  EXPECT_STOPS(const BlockingScope scope(*other);
               other.reset(), "detaching a mutator inside a BlockingScope");
  EXPECT_STOPS(DestroyHeap(), "destroyed while another mutator was attached", "Detach each");
  EXPECT_STOPS(heap().Verify(), "verified while another mutator was running");
  const BlockingScope blocking(*other);
  EXPECT_TRUE(IsSound(heap()));
}

TEST_F(ThreadMisuseTest, InCallbacks) {
  Mutator& m = Start("heap_limit=1M");
  heap().SetLimitCallback(
      [](Heap& heap, size_t /*bytes*/, void* /*context*/) {
        const BlockingScope blocking(heap.mutator());
        return false;
      },
      nullptr);
  EXPECT_STOPS(NewPattern(m, 2 * kMiB), "opening a BlockingScope inside the limit callback");
  heap().AddRootCallback(
      "attacher",
      [](Tracer& /*tracer*/, void* heap) { Require(static_cast<Heap*>(heap)->Attach().status()); },
      &heap());
  EXPECT_STOPS(m.Collect(), "attaching a mutator inside a trace, root");
}

}  // namespace
}  // namespace tenure::test
