// The Cheney scan: worked examples with exact figures, then its invariants and classic failures.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tests/support/support.h"

namespace tenure::test {
namespace {

constexpr size_t kCellBytes = 3 * sizeof(Word);

Word NewCell(Mutator& m, Word head, Word tail) { return Ref(m.New<Cell>(head, tail)); }
Word Head(Word cell) { return As<Cell>(cell)->head; }
Word Tail(Word cell) { return As<Cell>(cell)->tail; }
void SetTail(Mutator& m, Word cell, Word tail) { m.Store(As<Cell>(cell)->tail, tail); }

std::vector<Word> WordOffsets(std::vector<Word> objects) {
  const Word first = objects.front();
  for (Word& object : objects) object = (object - first) / sizeof(Word);
  return objects;
}

class WorkedExampleTest : public HeapTest {
 protected:
  Mutator& StartWithHalvesOf64Words() { return Start("mode=semispace,nursery=512"); }
};

TEST_F(WorkedExampleTest, ListSharedBoxAndCycleAreCopiedBreadthFirst) {
  Mutator& m = StartWithHalvesOf64Words();
  const auto litter = [&] { ASSERT_NE(m.NewArray<Words>(3), nullptr); };
  Local<Word> list(m, Int(0));
  Local<Word> pair(m);
  Local<Word> cycle(m);
  for (const Word value : {3, 2, 1}) {
    list = NewCell(m, Int(value), list);
    litter();
  }
  Words* box = m.NewArray<Words>(1);
  m.Store(box, 0, Int(42));
  litter();
  pair = NewCell(m, Ref(box), Ref(box));
  litter();
  const Word eight = NewCell(m, Int(8), Int(0));
  cycle = NewCell(m, Int(7), eight);
  SetTail(m, eight, cycle);
  litter();
  ASSERT_EQ(stats().allocated_bytes, 44 * sizeof(Word));
  ASSERT_EQ(collections(), 0U);

  m.Collect();

  EXPECT_EQ(stats().live_bytes, 20 * sizeof(Word));
  EXPECT_EQ(stats().copied_bytes, 20 * sizeof(Word));
  const Word next_free = NewCell(m, 0, 0);
  EXPECT_EQ(WordOffsets({list, pair, cycle, Tail(list), Head(pair), Tail(cycle), Tail(Tail(list)),
                         next_free}),
            (std::vector<Word>{0, 3, 6, 9, 12, 14, 17, 20}));
  EXPECT_EQ((std::vector<Word>{Head(list), Head(Tail(list)), Head(Tail(Tail(list))),
                               Elements(As<Words>(Head(pair)))[0], Head(cycle), Head(Tail(cycle))}),
            (std::vector<Word>{Int(1), Int(2), Int(3), Int(42), Int(7), Int(8)}));
  EXPECT_EQ(Head(pair), Tail(pair));
  EXPECT_EQ(Tail(Tail(cycle)), cycle.get());
}

TEST_F(WorkedExampleTest, CostFollowsLiveDataAndNotGarbage) {
  Mutator& m = StartWithHalvesOf64Words();
  Local list(m, NewList(m, 3));
  ASSERT_TRUE(Churn(m, 300'000 * sizeof(Word)));
  EXPECT_EQ(stats().major_collections, 5'555U);
  EXPECT_EQ(stats().minor_collections, 0U);
  EXPECT_EQ(stats().copied_bytes, 49'995 * sizeof(Word));
  EXPECT_TRUE(IsList(list, 3));
}

TEST_F(WorkedExampleTest, SharedChildIsCopiedOnceAndAnUnreachableCycleNever) {
  Mutator& m = StartWithHalvesOf64Words();
  const Word d = NewCell(m, Int('D'), 0);
  SetTail(m, d, d);
  const Word c = NewCell(m, Int('C'), 0);
  const Word b = NewCell(m, Int('B'), c);
  Local a(m, NewCell(m, b, c));

  m.Collect();

  EXPECT_EQ(stats().copied_bytes, 3 * kCellBytes);
  EXPECT_EQ(WordOffsets({a, Head(a), Tail(a)}), (std::vector<Word>{0, 3, 6}));
  EXPECT_EQ(Head(Head(a)), Int('B'));
  EXPECT_EQ(Head(Tail(a)), Int('C'));
  EXPECT_EQ(Tail(Head(a)), Tail(a));
}

TEST_F(WorkedExampleTest, HalfWithNoGarbageFitsTheOtherHalfAndThenIsOutOfMemory) {
  Mutator& m = StartWithHalvesOf64Words();
  Local<Node*> list(m);
  ASSERT_EQ(GrowList(m, list), 21U);
  Local last_word(m, m.NewArray<Bytes>(0));
  ASSERT_NE(last_word.get(), nullptr);
  EXPECT_EQ(m.NewArray<Bytes>(0), nullptr);
  EXPECT_EQ(stats().live_bytes, 64 * sizeof(Word));
  EXPECT_TRUE(IsList(list, 21));
  EXPECT_TRUE(IsSound(heap()));
}

// In `generational`, the first collection copies to a survivor half and the second to old space.
class EvacuationTest : public ModeTest {
 protected:
  Mutator& StartRoomy() { return Start("nursery=256K"); }
  uint64_t Evacuate() { return Cost(Collection::kMinor, &Stats::copied_bytes); }
};
TENURE_TEST_IN_MODES(EvacuationTest, Mode::kGenerational, Mode::kSemispace);

TEST_P(EvacuationTest, ObjectWithManyPathsToItIsCopiedOnce) {
  Mutator& m = StartRoomy();
  Local<Word> ladder(m, Int(0));  // 2^60 paths lead to its last cell.
  for (int i = 0; i < 60; ++i) ladder = NewCell(m, ladder, ladder);
  Local alias(m, ladder);
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(Evacuate(), 60 * kCellBytes);
    EXPECT_EQ(alias.get(), ladder.get());
    for (Word cell = ladder; cell != Int(0); cell = Tail(cell)) ASSERT_EQ(Head(cell), Tail(cell));
  }
}

TEST_P(EvacuationTest, CyclesOfAnyLengthStayClosed) {
  for (const size_t length : {1, 2, 3, 500}) {
    Mutator& m = StartRoomy();
    Local last(m, NewNode(m, 0));
    Local ring(m, last);
    GrowList(m, ring, length - 1);
    m.Store(last->next, ring);
    for (int round = 0; round < 2; ++round) {
      EXPECT_EQ(Evacuate(), length * kNodeBytes);
      Node* node = ring;
      for (size_t i = 0; i < length; ++i) node = node->next;
      EXPECT_EQ(node, ring.get());
    }
  }
}

TEST_P(EvacuationTest, ObjectsOfEverySizeGetAlignedAddressesThatDoNotOverlap) {
  constexpr size_t kCount = 130;
  Mutator& m = StartRoomy();
  Local<Word> list(m);
  // The cells in between are scanned only if each size before them was read correctly.
  for (size_t length = 0; length < kCount; ++length) {
    const Word bytes = Ref(NewPattern(m, length));
    list = NewCell(m, bytes, list);
  }
  for (int round = 0; round < 2; ++round) {
    Evacuate();
    std::vector<Word> objects;
    Word cell = list;
    for (size_t length = kCount; length-- > 0; cell = Tail(cell)) {
      ASSERT_TRUE(IsPattern(As<Bytes>(Head(cell)), length));
      objects.insert(objects.end(), {cell, Head(cell)});
    }
    std::sort(objects.begin(), objects.end());
    Word end = 0;
    for (const Word object : objects) {
      ASSERT_EQ(object % sizeof(Word), 0U);
      ASSERT_GE(object - sizeof(Word), end);
      end = object + PayloadBytes(As<void>(object));
    }
  }
}

// A child that has been copied already takes its holder out of the scan's inner loop.
TEST_P(EvacuationTest, HoldersOfEverySizeThatShareAChildAreAllScanned) {
  constexpr size_t kCount = 80;
  Mutator& m = StartRoomy();
  const Type holder = Register({.name = "Holder",
                                .fixed_bytes = sizeof(Node*),
                                .fields = {{.name = "child", .offset = 0}},
                                .element_bytes = 1});
  const Local child(m, NewNode(m, 7));
  const Local holders(m, m.NewArray<Words>(kCount));
  for (size_t length = 0; length < kCount; ++length) {
    void* object = m.Allocate(holder, length);
    m.StoreAt(static_cast<Node**>(object), child.get());
    m.Store(holders, length, Ref(object));
  }
  for (int round = 0; round < 2; ++round) {
    Evacuate();
    for (const Word object : Elements(holders)) ASSERT_EQ(*As<Node*>(object), child.get());
  }
}

TEST_P(EvacuationTest, NoSurvivorPointsIntoEvacuatedSpace) {
  constexpr size_t kCount = 200;
  Mutator& m = StartRoomy();
  Local nodes(m, m.NewArray<Nodes>(kCount));
  for (size_t i = 0; i < kCount; ++i) m.Store(nodes, i, NewNode(m, i));
  // Edges lead both to copies that the scan has passed and to ones that it has not.
  const auto successor = [](size_t i) { return (i * 37 + 11) % kCount; };
  for (size_t i = 0; i < kCount; ++i) {
    m.Store(Elements(nodes)[i]->next, Elements(nodes)[successor(i)]);
  }
  for (int round = 0; round < 2; ++round) {
    const std::vector<Node*> before(Elements(nodes).begin(), Elements(nodes).end());
    Evacuate();
    for (size_t i = 0; i < kCount; ++i) {
      const Node* node = Elements(nodes)[i];
      ASSERT_EQ(std::count(before.begin(), before.end(), node), 0);
      ASSERT_EQ(node->value, static_cast<int64_t>(i));
      ASSERT_EQ(node->next.get(), Elements(nodes)[successor(i)].get());
    }
  }
}

TEST_P(EvacuationTest, IntegersThatEqualAnAddressAreNotFollowed) {
  Mutator& m = StartRoomy();
  const Word address = Ref(NewNode(m, 0));
  Local untagged(m, NewNode(m, address));
  Local tagged(m, NewCell(m, address | 1, 0));
  Local root(m, address | 1);
  EXPECT_EQ(Evacuate(), kNodeBytes + kCellBytes);
  EXPECT_EQ(static_cast<Word>(untagged->value), address);
  EXPECT_EQ(Head(tagged), address | 1);
  EXPECT_EQ(root.get(), address | 1);
}

TEST_P(EvacuationTest, SpareLowBitsOfAReferenceSurviveTheMove) {
  Mutator& m = StartRoomy();
  Local node(m, NewNode(m, 5));
  Local cell(m, NewCell(m, Ref(node) | 2, Ref(node) | 6));
  for (int round = 0; round < 2; ++round) {
    Evacuate();
    EXPECT_EQ(Head(cell), Ref(node) | 2);
    EXPECT_EQ(Tail(cell), Ref(node) | 6);
  }
}

TEST_P(EvacuationTest, ObjectsOutsideFromSpaceAreNotEvacuated) {
  Mutator& m = StartRoomy();
  Node native = {nullptr, 9};
  Local words(m, m.NewArray<Words>(3));
  m.Store(words, 0, Ref(&native));
  m.Store(words, 1, Ref(m.New<Anchor>()));
  m.Store(words, 2, Ref(m.NewArray<Nodes>(kLargeLength)));
  const std::vector<Word> before(Elements(words).begin(), Elements(words).end());
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(Evacuate(), 4 * sizeof(Word));
    EXPECT_EQ(std::vector<Word>(Elements(words).begin(), Elements(words).end()), before);
  }
}

TEST_P(EvacuationTest, PathThatAlternatesBetweenMovingAndFixedObjectsIsFollowedToItsEnd) {
  Mutator& m = StartRoomy();
  Local<Word> path(m, Ref(NewNode(m, 77)));
  for (int i = 0; i < 20; ++i) {
    Words* link = m.NewArray<Words>(i % 2 == 0 ? kLargeLength : 1);
    m.Store(link, 0, path);
    path = Ref(link);
  }
  m.Collect();
  ASSERT_TRUE(IsSound(heap()));
  ASSERT_TRUE(Churn(m, kMiB));
  Word link = path;
  for (int i = 0; i < 20; ++i) link = Elements(As<Words>(link))[0];
  EXPECT_EQ(As<Node>(link)->value, 77);
}

TEST_P(EvacuationTest, NurseryWithNoGarbageFindsRoom) {
  constexpr size_t kLength = 256 * kKiB / kNodeBytes;
  Mutator& m = StartRoomy();
  Local list(m, NewList(m, kLength));
  ASSERT_EQ(collections(), 0U);
  EXPECT_EQ(Evacuate(), kLength * kNodeBytes);
  EXPECT_TRUE(IsList(list, kLength));
  EXPECT_TRUE(IsSound(heap()));
}

}  // namespace
}  // namespace tenure::test
