// Resident memory follows the live data.
#include <sys/resource.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <vector>

#include "core/scratch_array.h"
#include "tests/support/process.h"
#include "tests/support/support.h"

namespace tenure::test {
namespace {

using ResidenceTest = HeapTest;
using ModeResidenceTest = ModeTest;
TENURE_TEST_IN_EVERY_MODE(ModeResidenceTest);

// Loads records of mixed sizes, and keeps one in `one_in` at random.
Words* LoadAndKeep(Mutator& m, size_t bytes, size_t most_record_bytes, size_t one_in) {
  constexpr uint32_t kSeed = 12;
  std::mt19937 random(kSeed);
  const size_t count = 2 * bytes / most_record_bytes;
  const Local all(m, m.NewArray<Words>(count));
  for (size_t i = 0; i < count; ++i)
    m.Store(all, i, Ref(NewPattern(m, random() % most_record_bytes)));
  Words* kept = m.NewArray<Words>(count / one_in);
  for (size_t i = 0; i < count / one_in; ++i)
    m.Store(kept, i, Elements(all)[i * one_in + random() % one_in]);
  return kept;
}

TEST_F(ResidenceTest, AfterARequestItIsWithinAQuarterOfTheLiveData) {
  for (const size_t most_record_bytes : {128, 8000, 200'000}) {
    for (const size_t one_in : {2, 50}) {
      DestroyHeap();
      const size_t before = ResidentBytes();
      Mutator& m = Start();
      const Local kept(m, LoadAndKeep(m, 96 * kMiB, most_record_bytes, one_in));
      m.Collect();
      EXPECT_LT(ResidentBytes(), before + stats().live_bytes * 5 / 4 + 8 * kMiB)
          << most_record_bytes << ", one in " << one_in;
    }
  }
}

TEST_F(ResidenceTest, WithNoRequestItSettlesWithinThreeTimes) {
  for (const char* options : {"", "pause_target=off"}) {
    DestroyHeap();
    const size_t before = ResidentBytes();
    Mutator& m = Start(options, LowBitHost(), {.counts_time = true});
    const Local kept(m, LoadAndKeep(m, 160 * kMiB, 128, 40));
    for (size_t done = 0; done < 3500 * kMiB; done += 8000)
      ASSERT_NE(m.NewArray<Bytes>(8000), nullptr);
    const size_t resident = ResidentBytes();
    m.Collect();
    EXPECT_LT(resident, before + 3 * stats().live_bytes + 32 * kMiB) << options;
  }
}

TEST_F(ResidenceTest, RoomInAnEmptyListTakesNoMemoryAsItGrows) {
  const size_t before = ResidentBytes();
  internal::ScratchArray<Word> list;
  ASSERT_TRUE(list.Reserve(4 * kMiB));
  ASSERT_TRUE(list.Reserve(8 * kMiB));
  EXPECT_LT(ResidentBytes(), before + 16 * kMiB);
}

TEST_P(ModeResidenceTest, APeakOfHandlesAndFinalizersIsForgotten) {
  constexpr size_t kCount = 1'000'000;
  Mutator& m = Start();
  std::vector<Handle<Node*>> handles(kCount);
  const size_t before = ResidentBytes();
  for (Handle<Node*>& handle : handles) {
    handle = Handle(m, NewNode(m, 0));
    m.AddFinalizer(handle.Get(m), [](Mutator&, void*, void*) {});
  }
  for (size_t i = 1; i < kCount - 1; ++i) handles[i].Release(m);
  m.Collect();
  EXPECT_EQ(m.RunFinalizers(), kCount - 2);
  EXPECT_EQ(Cost(Collection::kMajor, &Stats::roots_visited), 2);
  EXPECT_LT(ResidentBytes(), before + 12 * kMiB);
  EXPECT_EQ(handles.back().Get(m)->value, 0);
  const Handle fresh(m, NewNode(m, 1));
  EXPECT_STOPS(handles[1].Get(m), "released Handle");
}

TEST_P(ModeResidenceTest, AnEmptyHeapMapsLittleThatIsWritable) {
  const size_t before = ProcessBytes("VmData:");
  ASSERT_NE(NewNode(Start(), 0), nullptr);
  EXPECT_LT(ProcessBytes("VmData:"), before + 40 * kMiB);
}

TEST_P(ModeResidenceTest, TheDefaultLimitFitsUnderACapOnData) {
  EXPECT_TRUE(Succeeded(RunInChild([&] {
    SetSoftLimit(RLIMIT_DATA, ProcessBytes("VmData:") + 100 * kMiB);
    Mutator& m = Start();
    Local<Node*> list(m);
    EXPECT_GT(GrowList(m, list) * kNodeBytes, (semispace() ? 30 : 60) * kMiB);
    EXPECT_NE(std::malloc(4 * kMiB), nullptr) << "the heap leaves room for its host";
  })));
}

TEST_P(ModeResidenceTest, AHugeMachineGetsAHeapOfOneTiB) {
  constexpr size_t kTiB = size_t{1} << 40;
  const size_t before = ProcessBytes("VmData:");
  Mutator& m = Start("", LowBitHost(), {.physical_bytes = 4 * kTiB});
  EXPECT_EQ(heap().options().heap_limit, kTiB);
  const Local list(m, NewList(m, 200'000));
  EXPECT_LT(ProcessBytes("VmData:"), before + 64 * kMiB);
  // Its pages are never touched, but for one store.
  const Local huge(m, m.NewArray<Bytes>(kTiB / 16));
  ASSERT_NE(huge.get(), nullptr);
  Elements(huge).back() = 1;
  m.Collect();
  EXPECT_TRUE(IsList(list, 200'000));
  EXPECT_EQ(m.NewArray<Bytes>(kTiB + 1), nullptr);
  EXPECT_TRUE(IsRefusal(heap().SetLimit(2 * kTiB), {"heap_limit=2T", "1T"}));
}

TEST_F(ResidenceTest, AForkedChildFillsItsParentsHolesOnlyWhenItMust) {
  constexpr size_t kLength = 32 * kMiB / kNodeBytes;
  Mutator& m = Start("mode=marksweep,heap_limit=44M");
  const Local list(m, NewList(m, kLength));
  ThinList(m, list, 2);
  m.Collect();
  EXPECT_TRUE(Succeeded(RunInChild([&] {
    const size_t before = PrivateBytes();
    Local<Node*> own(m);
    GrowList(m, own, 4 * kMiB / kNodeBytes);
    m.Collect();
    EXPECT_LT(PrivateBytes(), before + 7 * kMiB + 500 * kKiB);
    EXPECT_GT(GrowList(m, own) * kNodeBytes, 18 * kMiB);
  })));
}

}  // namespace
}  // namespace tenure::test
