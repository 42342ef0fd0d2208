// Heaps at their limit, and objects and graphs of extreme shapes.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>

#include "tests/support/support.h"

namespace tenure::test {
namespace {

struct Empty {
  static constexpr TypeId kTypeId = kFirstFreeId;
  static auto Describe() { return Layout<Empty>("Empty"); }
};

struct alignas(16) Aligned : ArrayOf<kFirstFreeId + 1, uint8_t> {
  static constexpr bool kNonMoving = true;
  static auto Describe() { return Layout<Aligned>("Aligned"); }
};

// The smallest object that can keep another alive.
struct Link {
  static constexpr TypeId kTypeId = kFirstFreeId + 2;
  static auto Describe() { return Layout<Link>("Link").Field("next", &Link::next); }
  Field<Link*> next;
};

// Adds an object of `bytes`, header included, if it fits.
bool Extend(Mutator& m, Local<Word>& chain, size_t bytes) {
  Words* link = m.NewArray<Words>(bytes / sizeof(Word) - 1);
  if (link == nullptr) return false;
  m.Store(link, 0, chain);
  chain = Ref(link);
  return true;
}

// Returns how many fitted.
size_t FillWith(Mutator& m, Local<Word>& chain, size_t bytes) {
  size_t count = 0;
  while (Extend(m, chain, bytes)) ++count;
  return count;
}

size_t ChainLength(Word chain) {
  size_t length = 0;
  for (; chain != 0; chain = Elements(As<Words>(chain))[0]) ++length;
  return length;
}

class LimitTest : public ModeTest {
 protected:
  // The part of a limit that movable objects could fill.
  static size_t Usable(size_t limit) { return semispace() ? limit / 2 : limit; }
};
TENURE_TEST_IN_EVERY_MODE(LimitTest);

TEST_P(LimitTest, FullHeapReturnsNullAndWorksAgainOnceHalfIsDropped) {
  for (const char* options : {"heap_limit=1M", "heap_limit=8M", "heap_limit=2M,check=1"}) {
    SCOPED_TRACE(options);
    Mutator& m = Start(options);
    Local<Node*> list(m);
    const size_t length = GrowList(m, list);
    EXPECT_GT(length * kNodeBytes, Usable(*heap().options().heap_limit) * 3 / 4);
    ASSERT_TRUE(IsList(list, length));
    ASSERT_TRUE(IsSound(heap()));

    for (size_t i = 0; i < length / 2; ++i) list = list->next;
    EXPECT_EQ(GrowList(m, list, length / 3), length / 3);
    EXPECT_TRUE(IsList(list, length - length / 2 + length / 3));
    EXPECT_TRUE(IsSound(heap()));
  }
}

TEST_P(LimitTest, NearlyFullHeapMakesProgressOrFailsPromptly) {
  constexpr size_t kLimit = 4 * kMiB;
  for (const size_t percent : {75, 90, 92, 94, 98, 101}) {
    SCOPED_TRACE(percent);
    Mutator& m = Start("heap_limit=4M");
    const size_t wanted = Usable(kLimit) * percent / 100 / kNodeBytes;
    Local<Node*> list(m);
    const size_t length = GrowList(m, list, wanted);
    EXPECT_LT(stats().major_collections, 30U);
    const Stats before = stats();
    const bool progressed = length == wanted && Churn(m, kLimit);
    EXPECT_TRUE(progressed || percent > 75);
    EXPECT_TRUE(!progressed || percent < 100);
    // Each full collection must buy about 1/64 of the limit.
    EXPECT_LE(stats().major_collections - before.major_collections,
              8 + (stats().allocated_bytes - before.allocated_bytes) / (kLimit / 128));
    EXPECT_TRUE(IsList(list, length));
    EXPECT_TRUE(IsSound(heap()));
  }
}

TEST_P(LimitTest, MemoryPassesBetweenSmallAndLargeObjectsWithinTheLimit) {
  Mutator& m = Start("heap_limit=8M");
  for (const size_t bytes : {size_t{64}, 100 * kKiB, 4 * kKiB, kMiB, size_t{16}, 12 * kKiB}) {
    SCOPED_TRACE(bytes);
    Local<Word> chain(m);
    const size_t count = FillWith(m, chain, bytes);
    EXPECT_GT(count * bytes, Usable(8 * kMiB) / 2);
    EXPECT_EQ(ChainLength(chain), count);
    ASSERT_TRUE(IsSound(heap()));
  }
}

TEST_P(LimitTest, LengthsThatOverflowReturnNull) {
  Mutator& m = Start("heap_limit=8M");
  const Type records = Register({.name = "Records", .fixed_bytes = 16, .element_bytes = 24});
  const Type fixed = Register({.name = "Fixed", .element_bytes = 8, .non_moving = true});
  Local list(m, NewList(m, 10));
  // Around each length at which one of the element sizes wraps to a small size.
  for (const size_t edge : {SIZE_MAX, SIZE_MAX - 4096, SIZE_MAX - 65536, SIZE_MAX / 2, SIZE_MAX / 8,
                            SIZE_MAX / 24, size_t{1} << 47, size_t{1} << 32, 9 * kMiB}) {
    for (size_t length = edge - 32; length != edge + 3 && length != 0; ++length) {
      ASSERT_EQ(m.NewArray<Bytes>(length), nullptr) << length;
      ASSERT_EQ(m.NewArray<Nodes>(length), nullptr) << length;
      ASSERT_EQ(m.NewArray<Table>(length), nullptr) << length;
      ASSERT_EQ(m.Allocate(records, length), nullptr) << length;
      ASSERT_EQ(m.Allocate(fixed, length), nullptr) << length;
    }
  }
  EXPECT_TRUE(Churn(m, 16 * kMiB));
  EXPECT_TRUE(IsList(list, 10));
  EXPECT_TRUE(IsSound(heap()));
}

TEST_P(LimitTest, EmptyObjectsThatFillTheNurseryToItsEndStayDistinct) {
  constexpr size_t kCount = 512 / sizeof(Word);
  Mutator& m = Start("nursery=512");
  Require(heap().Register<Empty>());
  void* objects[kCount] = {};
  void** const end = objects + kCount;
  RootRange roots(m, "objects", objects, &end);
  for (const bool last_is_array : {false, true}) {
    for (void*& object : objects) object = nullptr;
    m.Collect();
    const auto is_array = [&](size_t i) { return (i % 2 == 1) == last_is_array; };
    for (size_t i = 0; i < kCount; ++i) {
      objects[i] = is_array(i) ? static_cast<void*>(m.NewArray<Bytes>(0)) : m.New<Empty>();
    }
    // Its address is just past the nursery's last byte.
    const void* last = objects[kCount - 1];
    ASSERT_EQ(heap().SpaceOf(last), moves() ? Space::kYoung : Space::kOld);
    for (int round = 0; round < 3; ++round) {
      m.Collect(round < 2 ? Collection::kMinor : Collection::kMajor);
      EXPECT_TRUE(round > 0 || (objects[kCount - 1] != last) == moves());
      EXPECT_EQ(std::set<void*>(objects, end).size(), kCount);
      for (size_t i = 0; i < kCount; ++i) {
        ASSERT_EQ(TypeOf(objects[i]), is_array(i) ? Bytes::kTypeId : Empty::kTypeId);
      }
      ASSERT_TRUE(IsSound(heap()));
    }
    EXPECT_EQ(stats().live_bytes, 512U);
  }
}

TEST_P(LimitTest, EmptyObjectsAtTheEndOfEveryBlockSurvive) {
  constexpr size_t kCount = 256 * kKiB / sizeof(Word);
  Mutator& m = Start();
  Local all(m, m.NewArray<Words>(kCount));
  for (size_t i = 0; i < kCount; ++i) m.Store(all, i, Ref(m.NewArray<Bytes>(0)));
  for (int round = 0; round < 2; ++round) {
    m.Collect();
    ASSERT_TRUE(Churn(m, kMiB));
  }
  for (const Word object : Elements(all)) ASSERT_EQ(TypeOf(As<void>(object)), Bytes::kTypeId);
  EXPECT_EQ(std::set<Word>(Elements(all).begin(), Elements(all).end()).size(), kCount);
  EXPECT_TRUE(IsSound(heap()));
}

TEST_P(LimitTest, SixteenByteAlignmentHoldsInFreshMemoryAndInHoles) {
  constexpr size_t kCount = 300;
  Mutator& m = Start();
  Require(heap().Register<Aligned>());
  Local kept(m, m.NewArray<Words>(kCount));
  for (size_t round = 0; round < 4; ++round) {
    for (size_t i = round % 2; i < kCount; i += 2) {
      ASSERT_NE(m.New<Anchor>(), nullptr);  // Three words, which upset the parity.
      m.Store(kept, i, Ref(m.NewArray<Aligned>(i * 31 + round)));  // The last are large.
    }
    m.Collect();
    for (const Word object : Elements(kept)) ASSERT_EQ(object % 16, 0U);
    ASSERT_TRUE(IsSound(heap()));
  }
}

TEST_P(LimitTest, ListOfTenMillionNodesSurvives) {
  constexpr size_t kLength = 10'000'000;
  Mutator& m = Start("heap_limit=1G");
  Local list(m, NewList(m, kLength));
  m.Collect();
  EXPECT_EQ(stats().live_bytes, kLength * kNodeBytes);
  EXPECT_TRUE(IsList(list, kLength));
}

TEST_P(LimitTest, WideGraphSurvivesATinyMarkStack) {
  constexpr size_t kRows = 60;
  Mutator& m = Start("", LowBitHost(), {.mark_stack_entries = 4});
  // Non-moving, so that `semispace` marks them too.
  const Type row_type = Register(
      {.name = "Row", .element_bytes = 8, .element_fields = {{"", 0}}, .non_moving = true});
  const auto width = [](size_t row) { return row % 4 == 0 ? 3 * kLargeLength : 200; };
  Local rows(m, m.NewArray<Words>(kRows));
  for (size_t r = 0; r < kRows; ++r) {
    Local row(m, static_cast<Words*>(m.Allocate(row_type, width(r))));
    for (size_t i = 0; i < width(r); ++i) m.Store(row, i, Ref(m.New<Anchor>(NewList(m, 2))));
    m.Store(rows, r, Ref(row));
  }
  for (int round = 0; round < 2; ++round) {
    m.Collect();
    ASSERT_TRUE(IsSound(heap()));
    ASSERT_TRUE(Churn(m, 4 * kMiB));
  }
  for (size_t r = 0; r < kRows; ++r) {
    for (const Word anchor : Elements(As<Words>(Elements(rows)[r]))) {
      ASSERT_TRUE(IsList(As<Anchor>(anchor)->node, 2));
    }
  }
}

TEST_P(LimitTest, HolesBetweenEvery64thObjectAreReused) {
  Mutator& m = Start("heap_limit=16M");
  const size_t length = Usable(16 * kMiB) * 3 / 4 / kNodeBytes;
  Local first(m, NewList(m, length));
  m.Collect();
  ThinList(m, first, 64);
  Local second(m, NewList(m, length));  // The two could not fit side by side.
  EXPECT_TRUE(IsThinnedList(first, length, 64));
  EXPECT_TRUE(IsList(second, length));
  EXPECT_TRUE(IsSound(heap()));
}

TEST_P(LimitTest, NoSmallHoleIsPassedOverWhileSizesAlternate) {
  constexpr size_t kCount = 4000;
  Mutator& m = Start();
  const Type big = Register({.name = "Big", .fixed_bytes = 200, .non_moving = true});
  const Local kept(m, NewAnchorsAndHoles(m, kCount));
  const uint64_t allocated_bytes = stats().allocated_bytes;
  std::set<Word> holes;  // In the first block, which the big objects leave alone.
  for (const Word anchor : Elements(kept).first(1000)) holes.insert(anchor + kNodeBytes);
  // Small objects follow a big one until its block is full.
  for (size_t i = 0; i < 6 * kCount; ++i) {
    holes.erase(Ref(m.New<Anchor>()));
    if (i % kCount == 100) static_cast<void>(m.Allocate(big));
  }
  EXPECT_EQ(holes.size(), 0);
  EXPECT_EQ(stats().allocated_bytes - allocated_bytes, 6 * (kCount * kNodeBytes + 208));
  EXPECT_TRUE(IsSound(heap()));
}

using HoleTest = HeapTest;

TEST_F(HoleTest, TheLastHolesGoToWhicheverKindOfObjectAsks) {
  constexpr size_t kHoles = 40;
  Mutator& m = Start("mode=marksweep,heap_limit=1M");
  const Local kept(m, m.NewArray<Words>(kMiB / kNodeBytes));
  for (size_t i = 0; const Anchor* anchor = m.New<Anchor>(); ++i) m.Store(kept, i, Ref(anchor));
  for (size_t i = 0; i < kHoles; ++i) m.Store(kept, 2 * i, Int(0));
  m.Collect();
  const NoCollectScope scope(m);
  for (int i = 0; i < 8; ++i) ASSERT_NE(m.New<Anchor>(), nullptr);
  size_t count = 8;
  while (m.New<Node>() != nullptr) ++count;
  EXPECT_EQ(count, kHoles);
}

TEST_P(LimitTest, WhatIsConstructedInSmallHolesKeepsItsYoungChildren) {
  constexpr size_t kCount = 2000;
  Mutator& m = Start();
  const Local kept(m, NewAnchorsAndHoles(m, kCount));
  const Local fresh(m, m.NewArray<Words>(kCount));
  for (size_t i = 0; i < kCount; ++i)
    m.Store(fresh, i, Ref(m.New<Anchor>(NewNode(m, 7), uint64_t{0})));
  m.Collect(Collection::kMinor);
  ASSERT_TRUE(IsSound(heap()));
  for (const Word anchor : Elements(fresh)) EXPECT_EQ(As<Anchor>(anchor)->node->value, 7);
}

TEST_P(LimitTest, SurvivorsTooBigForAnyHoleGiveNullOrSuccess) {
  for (const char* options : {"heap_limit=8M", "heap_limit=8M,nursery=1M"}) {
    SCOPED_TRACE(options);
    Mutator& m = Start(options);
    Local<Node*> list(m);
    const size_t length = GrowList(m, list);
    ThinList(m, list, 64);
    m.Collect();
    Local<Word> chain(m);
    size_t count = 0;
    for (int round = 0; round < 3; ++round) {
      count += FillWith(m, chain, 4 * kKiB);
      m.Collect(Collection::kMinor);
    }
    EXPECT_EQ(ChainLength(chain), count);
    EXPECT_TRUE(IsThinnedList(list, length, 64));
    EXPECT_TRUE(IsSound(heap()));
    chain = 0;
    EXPECT_TRUE(Churn(m, 8 * kMiB)) << "small objects still fit";
  }
}

TEST_P(LimitTest, SurvivorsThatPackBlocksWorstStillFindRoom) {
  // The first just fails to fit a block nine times. Interleaved sizes keep several blocks open.
  constexpr size_t kBytes[] = {7288, 16, 8184, 304, 8184, 1504};
  for (const size_t sizes : {1, 2, 6}) {
    for (const char* options : {"heap_limit=1M", "heap_limit=4M", "heap_limit=4M,nursery=1900K"}) {
      Mutator& m = Start(options);
      Local<Word> chain(m);
      size_t count = 0;
      while (Extend(m, chain, kBytes[count % sizes])) ++count;
      m.Collect();
      EXPECT_EQ(ChainLength(chain), count) << options;
      EXPECT_GT(stats().live_bytes, Usable(*heap().options().heap_limit) / 2) << options;
      EXPECT_TRUE(IsSound(heap()));
    }
  }
}

TEST_P(LimitTest, SurvivorsThatPackBlocksWorstNeedNoNewMemory) {
  constexpr size_t kBytes = 7288;
  constexpr size_t kCount = 1100;  // Nearly all of the nursery.
  Mutator& m = Start("heap_limit=64M,nursery=8M");
  Local<Word> chain(m);
  for (size_t i = 0; i < kCount; ++i) ASSERT_TRUE(Extend(m, chain, kBytes));
  ASSERT_EQ(collections(), 0U);
  // Any spare budget would hide a promotion reserve that is too small. Each step may free more.
  while (stats().committed_bytes < *heap().options().heap_limit) {
    Require(heap().SetLimit(stats().committed_bytes));
  }
  m.Collect();
  EXPECT_EQ(ChainLength(chain), kCount);
  EXPECT_TRUE(heap().Verify().empty());
}

TEST_P(LimitTest, LargeGarbageAloneTriggersCollections) {
  Mutator& m = Start("heap_limit=2G");
  uint64_t early_peak = 0;
  for (int i = 0; i < 10'000; ++i) {
    ASSERT_NE(m.NewArray<Bytes>(kMiB), nullptr);
    if (i == 1'000) early_peak = stats().peak_committed_bytes;
  }
  EXPECT_LT(early_peak, 128 * kMiB);
  EXPECT_LE(stats().peak_committed_bytes, early_peak + 2 * kMiB);
}

// In `marksweep` one live object holds a whole block, and docs/limits.md quotes these.
// `generational` compacts, and has room.
class FragmentationTest : public ModeTest {
 protected:
  // Fills the heap with links, and then keeps one in every `stride` bytes of addresses.
  Link* Scatter(Mutator& m, size_t stride) {
    Require(heap().Register<Link>());
    Local<Link*> all(m);
    while (Link* link = m.New<Link>(all)) all = link;
    m.Collect();
    std::set<Word> held;
    Link* kept = nullptr;
    for (Link *link = all, *next = nullptr; link != nullptr; link = next) {
      next = link->next;
      if (!held.insert((Ref(link) - sizeof(Word)) / stride).second) continue;
      m.Store(link->next, kept);
      kept = link;
    }
    return kept;
  }
};
TENURE_TEST_IN_MODES(FragmentationTest, Mode::kGenerational, Mode::kMarkSweep);

TEST_P(FragmentationTest, OneLinkInEachBlockAndLargeObjects) {
  Mutator& m = Start("heap_limit=32M");
  Local kept(m, Scatter(m, 64 * kKiB));
  m.Collect();
  EXPECT_LE(stats().live_bytes, 32 * kMiB / 4096);
  Local<Word> chain(m);
  const size_t large_bytes = FillWith(m, chain, 64 * kKiB) * 64 * kKiB;
  EXPECT_TRUE(moves() ? large_bytes > 26 * kMiB : large_bytes == 0) << large_bytes;
  chain = 0;
  EXPECT_GT(FillWith(m, chain, 4 * kKiB) * 4 * kKiB, 24 * kMiB);
}

TEST_P(FragmentationTest, OneLinkInEach4KiBAndObjectsOf8KiB) {
  Mutator& m = Start("heap_limit=32M");
  Local kept(m, Scatter(m, 4 * kKiB));
  m.Collect();
  EXPECT_LE(stats().live_bytes, 32 * kMiB / 256);
  Local<Word> chain(m);
  const size_t big_bytes = FillWith(m, chain, 8 * kKiB - sizeof(Word)) * 8 * kKiB;
  EXPECT_TRUE(moves() ? big_bytes > 28 * kMiB : big_bytes == 0) << big_bytes;
  chain = 0;
  EXPECT_GT(FillWith(m, chain, 64) * 64, 24 * kMiB);
}

// By default the reservation is several times the limit, which prevents this.
TEST_P(FragmentationTest, LastLinkOfATightReservationAndLargeObjects) {
  Mutator& m = Start("address_space=64M");
  Local last(m, Scatter(m, 64 * kKiB));
  for (Link* link = last; link != nullptr; link = link->next) last = std::max(last.get(), link);
  m.Store(last, &Link::next, nullptr);
  m.Collect();
  EXPECT_EQ(stats().live_bytes, 16U);
  EXPECT_EQ(m.NewArray<Bytes>(*heap().options().heap_limit / 4) != nullptr, moves());
  last = nullptr;
  EXPECT_NE(m.NewArray<Bytes>(*heap().options().heap_limit / 4 * 3), nullptr);
}

}  // namespace
}  // namespace tenure::test
