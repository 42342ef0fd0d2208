// The marker's paths, on one thread and on several. `--config=tsan` runs this file too.
#include <chrono>
#include <functional>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/base/config.h"
#include "tests/support/support.h"

namespace tenure::test {
namespace {

using namespace std::chrono_literals;

using WeakNode = WeakRef<kFirstFreeId, Node*>;
using Pair = Ephemeron<kFirstFreeId + 1, Node*, Node*>;

class MarkingTest : public ModeTest {};
TENURE_TEST_IN_MODES(MarkingTest, Mode::kGenerational, Mode::kMarkSweep);

// A graph with something for each path of the markers, of which about a third is garbage.
class Graph {
 public:
  explicit Graph(Heap& heap) : m_(heap.mutator()), table_(m_, m_.NewArray<Words>(kObjects)) {
    Require(heap.Register<WeakNode, Pair>());
    for (size_t i = 0; i < kObjects; ++i) m_.Store(table_, i, Ref(NewObject(i)));
    m_.Collect();
    for (size_t i = 0; i < kObjects; ++i) {
      if (random_() % 2 == 0) m_.Store(table_, i, Int(0));
    }
  }

  size_t CountCleared() const {
    size_t count = 0;
    for (size_t i = 0; i < kObjects; i += kKinds) {
      if (const Word weak = Elements(table_)[i + 1]; weak != Int(0)) {
        count += As<WeakNode>(weak)->Get(m_) == nullptr ? 1 : 0;
      }
    }
    return count;
  }

 private:
  static constexpr size_t kKinds = 8;
  static constexpr size_t kObjects = 1500 * kKinds;

  // Each group of kKinds begins with a list.
  Node* AnyList(size_t before) {
    return As<Node>(Elements(table_)[random_() % before / kKinds * kKinds]);
  }
  Word Any(size_t before) { return Elements(table_)[random_() % before]; }

  // Each array is small and leads to the next, so what waits overflows a helper's own stack.
  Words* NewComb() {
    constexpr size_t kTeeth = 1000;
    Local<Words*> comb(m_);
    for (int level = 0; level < 5; ++level) {
      const Local words(m_, m_.NewArray<Words>(kTeeth));
      for (size_t i = 0; i < kTeeth; ++i) {
        const Word tooth = Ref(NewNode(m_, 0));
        m_.Store(words, i, tooth);
      }
      for (const size_t end : {size_t{0}, kTeeth - 1})
        m_.Store(words, end, level == 0 ? Int(0) : Ref(comb.get()));
      comb = words.get();
    }
    return comb;
  }

  void* NewObject(size_t index) {
    if (index % 2000 == 12) return NewComb();
    switch (index % kKinds) {
      case 0:
        return NewList(m_, 1 + random_() % 20);
      case 1:
        return m_.New<WeakNode>(AnyList(index));
      case 2: {
        Node* value = NewList(m_, 2);
        return m_.New<Pair>(AnyList(index), value);
      }
      case 3: {
        Buffer* buffer = m_.New<Buffer>(&buffers_[index / kKinds]);
        buffer->items->push_back(AnyList(index));
        m_.Retrace(buffer);
        return buffer;
      }
      case 4: {
        // Every so often it is large.
        const size_t length = index % 1000 == 4 ? 3 * kLargeLength : random_() % 80;
        Words* words = m_.NewArray<Words>(length);
        for (size_t i = 0; i<length; i += length> 80 ? 1 + i % 2 : 16) {
          m_.Store(words, i, Any(index));
        }
        return words;
      }
      case 5: {
        Table* table = m_.NewArray<Table>(2);
        m_.Store(Elements(table)[1].value, Any(index));
        return table;
      }
      case 6:
        return m_.NewArray<Bytes>(random_() % 2 * 600);
      default:
        return m_.New<Cell>(Any(index), Int(0));
    }
  }

  Mutator& m_;
  std::mt19937 random_;
  std::vector<std::vector<Node*>> buffers_{kObjects / kKinds};
  const Local<Words*> table_;
};

TEST_P(MarkingTest, HelpersMarkWhatOneThreadDoes) {
  const auto mark = [&](const std::string& options, size_t stack_entries, Collection collection) {
    SCOPED_TRACE(options);
    Mutator& m = Start(options, LowBitHost(),
                       {.mark_stack_entries = stack_entries, .helpers_go_first = true});
    const Graph graph(heap());
    m.Collect(collection);
    while (m.CollectFor(300us)) {
    }
    EXPECT_TRUE(IsSound(heap()));
    const std::pair result(stats().live_bytes, graph.CountCleared());
    m.Collect();
    EXPECT_EQ(stats().live_bytes, result.first);
    return result;
  };
  const auto serial = mark("gc_threads=1", 0, Collection::kMajor);
  EXPECT_GT(serial.second, 0);
  EXPECT_EQ(mark("gc_threads=2", 0, Collection::kMajor), serial);
  EXPECT_EQ(mark("gc_threads=4", 8, Collection::kMajor), serial);
  EXPECT_EQ(mark("gc_threads=2", 0, Collection::kIncremental), serial);
  EXPECT_EQ(mark("gc_threads=3", 8, Collection::kIncremental), serial);
}

struct Witness {
  static constexpr TypeId kTypeId = kFirstFreeId + 50;
  static auto Describe() { return Layout<Witness>("Witness"); }
  void Trace(Tracer& tracer) {
    strangers += std::this_thread::get_id() != collector ? 1 : 0;
    tracer.Visit(node);
  }
  static inline std::thread::id collector;
  static inline int strangers = 0;
  using Element = uint8_t;
  Node* node;
};

TEST_P(MarkingTest, HelpersThatNobodyAskedForRunNoCallback) {
  constexpr size_t kCount = 30'000;
  Witness::collector = std::this_thread::get_id();
  Mutator& m = Start("", LowBitHost(), {.cores = 3, .helpers_go_first = true});
  Require(heap().Register<Witness>());
  const Local all(m, m.NewArray<Words>(kCount));
  for (size_t i = 0; i < kCount; ++i) {
    m.Store(all, i, Ref(m.NewArray<Witness>(i % 1000 == 0 ? 9000 : 0, NewNode(m, 42))));
  }
  m.Collect();
  EXPECT_EQ(Witness::strangers, 0);
  EXPECT_TRUE(IsSound(heap()));
}

class HelperTest : public HeapTest {
 protected:
  Mutator& StartWithAHelper() {
    return Start("gc_threads=2", LowBitHost(), {.helpers_go_first = true});
  }

  // The helper calls `action` in its first trace callback.
  void CollectWithAHelper(std::function<void()> action = [] {}) {
    on_helper_ = std::move(action);
    collector_ = std::this_thread::get_id();
    has_helper_traced_ = false;
    heap().mutator().Collect();
    EXPECT_TRUE(has_helper_traced_);
  }

  Words* NewTracedObjects() {
    Mutator& m = heap().mutator();
    const Type type =
        Register({.name = "Traced", .fixed_bytes = 56, .trace = Trace, .trace_context = this});
    const Local array(m, m.NewArray<Words>(kCount));
    for (size_t i = 0; i < kCount; ++i) m.Store(array, i, Ref(m.Allocate(type)));
    return array;
  }

 private:
  static constexpr size_t kCount = 8000;

  // Its plain accesses are races unless callbacks run one at a time.
  static void Trace(void* /*object*/, Tracer& /*tracer*/, void* context) {
    auto& self = *static_cast<HelperTest*>(context);
    if (!self.on_helper_ || self.has_helper_traced_) return;
    if (std::this_thread::get_id() == self.collector_) return;
    self.has_helper_traced_ = true;
    self.on_helper_();
  }

  std::function<void()> on_helper_;
  std::thread::id collector_;
  bool has_helper_traced_ = false;
};

// E2.
TEST_F(HelperTest, AForkedChildCollectsWithHelpersOfItsOwn) {
#ifdef ABSL_HAVE_THREAD_SANITIZER
  GTEST_SKIP() << "ThreadSanitizer cannot follow a child that starts threads";
#endif
  if (IsEmulated()) GTEST_SKIP() << "Nor can qemu";
  Mutator& m = StartWithAHelper();
  const Local objects(m, NewTracedObjects());
  const AttachedMutator other = *heap().Attach();
  const Local list(*other, NewList(m, 10));
  const BlockingScope blocking(*other);
  CollectWithAHelper();
  const uint64_t live_bytes = stats().live_bytes;
  EXPECT_TRUE(Succeeded(RunInChild([&] {
    ASSERT_TRUE(Churn(m, kKiB));
    CollectWithAHelper();
    EXPECT_EQ(stats().live_bytes, live_bytes);
    EXPECT_TRUE(IsSound(heap()));
  })));
}

TEST_F(HelperTest, AHelperThatUsesTheHeapIsStoppedAndDoesNotHang) {
  Mutator& m = StartWithAHelper();
  const Local objects(m, NewTracedObjects());
  EXPECT_STOPS(CollectWithAHelper([&] { NewNode(m, 0); }), "inside a trace, root");
}

TEST_F(HelperTest, AHelperCanReadAHandle) {
  Mutator& m = StartWithAHelper();
  const Local objects(m, NewTracedObjects());
  const Handle handle(m, NewNode(m, 0));
  Node* read = nullptr;
  CollectWithAHelper([&] { read = handle.Get(m); });
  EXPECT_EQ(read, handle.Get(m));
}

// Trees that are built children first, where they lie, with something now and then that a walk down
// through memory must not pass over. All but the litter stays reachable.
class Forest {
 public:
  Forest(Mutator& m, uint32_t seed) : m_(m), random_(seed), trees_(m, m.NewArray<Words>(kTrees)) {
    const NoCollectScope raw_pointers(m);
    live_bytes_ = internal::ObjectBytes(kTrees * sizeof(Word));
    for (size_t i = 0; i < kTrees; ++i) m.Store(trees_, i, NewTree(random_() % 11));
  }

  size_t live_bytes() const { return live_bytes_; }

 private:
  static constexpr size_t kTrees = 60;

  Word Keep(const void* object) {
    live_bytes_ += internal::ObjectBytes(internal::PayloadBytes(object));
    return kept_.emplace_back(Ref(object));
  }

  Word NewLeaf() {
    switch (random_() % 256) {
      case 0:
      case 1:  // It may be marked before its neighbours.
        return kept_.empty() ? Int(0) : kept_[random_() % kept_.size()];
      case 2:
        return Keep(m_.NewArray<Bytes>(kLargeLength * sizeof(Word)));
      case 3:
        EXPECT_NE(NewNode(m_, 0), nullptr);  // Litter.
        return Int(0);
      case 4: {
        const Word only_here = Keep(NewNode(m_, 0));
        Table* table = m_.NewArray<Table>(1);
        m_.Store(Elements(table)[0].value, only_here);
        return Keep(table);
      }
      default:
        return Keep(m_.NewArray<Words>(random_() % 4));
    }
  }

  Word NewTree(size_t depth) {
    if (depth == 0) return NewLeaf();
    const Word left = NewTree(depth - 1);
    const Word right = NewTree(depth - 1);
    return Keep(m_.New<Cell>(left, right));
  }

  Mutator& m_;
  std::mt19937 random_;
  const Local<Words*> trees_;
  std::vector<Word> kept_;
  size_t live_bytes_ = 0;
};

using StreakTest = HeapTest;

TEST_F(StreakTest, MarksEachReachableObjectOnce) {
  uint32_t seed = 0;
  for (const std::string threads : {"gc_threads=1", "gc_threads=2"}) {
    for (const size_t stack_entries : {0, 12, 100}) {
      for (const Collection collection : {Collection::kMajor, Collection::kIncremental}) {
        SCOPED_TRACE(threads + ", seed " + std::to_string(++seed));
        Mutator& m = Start("mode=marksweep," + threads, LowBitHost(),
                           {.mark_stack_entries = stack_entries, .helpers_go_first = true});
        const Forest forest(m, seed);
        m.Collect(collection);
        while (m.CollectFor(50us)) {
        }
        EXPECT_EQ(stats().live_bytes, forest.live_bytes());
        EXPECT_TRUE(IsSound(heap()));
      }
    }
  }
}

TEST_F(StreakTest, KeepsWithinTheMarkStack) {
  constexpr size_t kWidth = 30;
  constexpr size_t kLinks = 2000;
  Mutator& m = Start("mode=marksweep", LowBitHost(), {.mark_stack_entries = 8 * 1024});
  const Local shared(m, NewNode(m, 0));
  Local<Words*> list(m);
  for (size_t i = 0; i < kLinks; ++i) {  // Each leaves all but its last slot on the stack.
    Words* link = m.NewArray<Words>(kWidth);
    m.Fill(Elements(link).data(), kWidth - 1, Ref(shared));
    m.Store(link, kWidth - 1, Ref(list));
    list = link;
  }
  m.Collect();
  EXPECT_EQ(stats().live_bytes, kNodeBytes + kLinks * internal::ObjectBytes(kWidth * sizeof(Word)));
  EXPECT_TRUE(IsSound(heap()));
}

}  // namespace
}  // namespace tenure::test
