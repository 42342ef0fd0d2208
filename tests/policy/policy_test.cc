// Sizing, pacing and the trigger, on simulated programs.
#include <chrono>
#include <cstddef>

#include "gtest/gtest.h"
#include "tests/policy/simulation.h"

namespace tenure::internal {
namespace {

using namespace std::chrono_literals;

// The parameter is the pause target.
class SimulatedTest : public testing::TestWithParam<Duration> {
 protected:
  static void ExpectWithinTarget(const Totals& totals) {
    EXPECT_EQ(totals.forced, 0);
    if (GetParam() != 0ns) {
      EXPECT_LE(totals.longest_pause, GetParam());
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, SimulatedTest, testing::Values(0ns, 1ms, 10ms));

TEST_P(SimulatedTest, SteadyProgramCostsTheSameForEachByteAtAnySize) {
  for (const size_t live : {20 * kMiB, 200 * kMiB, 2000 * kMiB}) {
    const Totals totals =
        Simulation({.live_bytes = live, .survival = 0.1}, GetParam()).Allocate(100 * live);
    EXPECT_LT(totals.peak_bytes, live * 9 / 4);
    EXPECT_GT(totals.majors, 5);
    EXPECT_LT(totals.work_bytes, totals.promoted_bytes * 3 / 2);
    ExpectWithinTarget(totals);
  }
}

TEST_P(SimulatedTest, GrowingProgramMarksEachByteAFewTimes) {
  const Totals totals =
      Simulation({.survival = 0.3, .keeps_all = true}, GetParam()).Allocate(8 * kGiB);
  EXPECT_LT(totals.work_bytes, totals.promoted_bytes * 5 / 2);
  ExpectWithinTarget(totals);
}

TEST_P(SimulatedTest, SpikeIsFreedThoughNothingMoreIsPromoted) {
  Simulation heap({.live_bytes = 512 * kMiB}, GetParam());
  heap.program.live_bytes = 2 * kMiB;
  heap.Allocate(9 * kGiB);
  EXPECT_EQ(heap.tenured_bytes(), 2 * kMiB);
  EXPECT_EQ(heap.sizing().growth_bytes(), 4 * kMiB);
}

TEST_P(SimulatedTest, DataThatStaysIsLookedAtLessAndLess) {
  Simulation heap({.live_bytes = 256 * kMiB}, GetParam());
  EXPECT_EQ(heap.Allocate(3 * kGiB).majors, 0);
  EXPECT_EQ(heap.Allocate(61 * kGiB).majors, 4);
  EXPECT_EQ(heap.Allocate(64 * kGiB).majors, 1);
}

TEST_P(SimulatedTest, SmallHeapIsNeverLookedAt) {
  EXPECT_EQ(Simulation({.live_bytes = kMiB}, GetParam()).Allocate(32 * kGiB).majors, 0);
}

TEST_P(SimulatedTest, TightLimitIsKeptWithoutALongPause) {
  constexpr size_t kLimit = 500 * kMiB;
  Simulation heap({.live_bytes = 400 * kMiB, .survival = 0.02}, GetParam(), kLimit);
  const Totals totals = heap.Allocate(40 * kGiB);
  EXPECT_LT(totals.peak_bytes, kLimit + kMiB);
  EXPECT_LT(totals.majors, 30);
  ExpectWithinTarget(totals);
}

TEST_P(SimulatedTest, GivenLimitBuysFewerCollections) {
  const Program program = {.live_bytes = 100 * kMiB, .survival = 0.1};
  EXPECT_LT(3 * Simulation(program, GetParam(), kGiB).Allocate(16 * kGiB).majors,
            Simulation(program, GetParam()).Allocate(16 * kGiB).majors);
}

TEST_P(SimulatedTest, ExternalBytesStayNearThoseInUse) {
  constexpr size_t kInUse = 1000 * kMiB;
  Simulation heap({.live_bytes = kMiB, .survival = 0.001, .external_per_byte = 1000}, GetParam());
  const Totals totals = heap.Allocate(16 * kGiB);
  EXPECT_LT(totals.peak_external_bytes, 2 * kInUse);
  EXPECT_LT(totals.majors, 40);
}

TEST_P(SimulatedTest, ManyRootsSpaceCollectionsOut) {
  for (const size_t roots : {5 * kMiB, 50 * kMiB, 500 * kMiB}) {
    const Totals totals =
        Simulation({.survival = 0.2, .root_bytes = roots}, GetParam()).Allocate(16 * kGiB);
    EXPECT_LT(totals.work_bytes, totals.promoted_bytes * 3 / 2);
    EXPECT_LT(totals.peak_bytes, 2 * roots);
  }
}

TEST(PacingTest, ProgramKeepsItsShareOfTheTimeDuringACycle) {
  Simulation heap({.live_bytes = kGiB}, 10ms);
  heap.Idle(600ms);
  ASSERT_EQ(heap.Idle(500ms).majors, 0);  // It has begun, and half is left.
  const Totals totals = heap.Allocate(200 * kMiB);
  EXPECT_GT(totals.pause_time, Duration(150 * kMiB));
  EXPECT_LT(totals.pause_time, Duration(200 * kMiB) + 50ms);
}

TEST(PacingTest, IdleProgramGetsItsSpikeFreedWithoutAPause) {
  Simulation heap({.live_bytes = 512 * kMiB}, 10ms);
  heap.program.live_bytes = kMiB;
  for (int frame = 0; frame < 100; ++frame) ASSERT_EQ(heap.Idle(10ms).pause_time, 0ns);
  EXPECT_EQ(heap.tenured_bytes(), kMiB);
}

TEST(PacingTest, LongMinorCollectionsLowerTheCapOnEdenAndShortOnesRestoreIt) {
  Pacer pacer(10ms, /*is_given=*/true);
  const size_t cap = pacer.eden_cap();
  pacer.BeginPause(0ms);
  pacer.AfterMinor(9ms);
  EXPECT_EQ(pacer.eden_cap(), cap / 2);
  for (int i = 0; i < 100; ++i) pacer.AfterMinor(1ms);
  EXPECT_EQ(pacer.eden_cap(), cap);
}

TEST(PacingTest, TheDefaultTargetLetsMinorCollectionsRunLonger) {
  Pacer pacer(10ms, /*is_given=*/false);
  const size_t cap = pacer.eden_cap();
  pacer.BeginPause(0ms);
  pacer.AfterMinor(25ms);
  EXPECT_EQ(pacer.eden_cap(), cap);
  pacer.AfterMinor(31ms);
  EXPECT_EQ(pacer.eden_cap(), cap / 2);
}

TEST(PacingTest, ACycleIsNotOverrunWhileTheHeapHasGrownByLessThanItHasToMark) {
  Pacer pacer(10ms, /*is_given=*/true);
  pacer.AfterMajor(kMiB, kMiB);
  pacer.SetGoals(5 * kMiB, 100 * kGiB);
  pacer.BeginCycle(100 * kMiB);
  EXPECT_TRUE(pacer.IsUrgent(200 * kMiB));
  EXPECT_FALSE(pacer.IsOverrun(200 * kMiB));
  EXPECT_TRUE(pacer.IsOverrun(300 * kMiB));
}

TEST(PacingTest, ABigRequestLengthensAStepOnlyHalfWayToAnOverrun) {
  Pacer pacer(1ms, /*is_given=*/true);
  pacer.AfterMajor(100 * kMiB, 100 * kMiB);
  pacer.SetGoals(120 * kMiB, 100 * kGiB);
  pacer.BeginCycle(120 * kMiB);
  EXPECT_EQ(pacer.EndOfPauseFor(130 * kMiB, kMiB), pacer.end_of_pause());
  EXPECT_EQ(pacer.EndOfPauseFor(140 * kMiB, kMiB), pacer.end_of_pause() + 2ms);
  EXPECT_EQ(pacer.EndOfPauseFor(140 * kMiB, kKiB), pacer.end_of_pause());
}

TEST(PacingTest, ACycleThatABigRequestHasPutBehindIsNotLeftToHelpers) {
  const Sizing sizing({.heap_limit = kGiB});
  Pacer pacer(10ms, /*is_given=*/false);
  pacer.AfterMajor(8 * kMiB, 8 * kMiB);
  pacer.SetGoals(16 * kMiB, kGiB);
  pacer.BeginCycle(16 * kMiB);
  const auto first_step = [&](size_t request_bytes) {
    return Decide({.occasion = {.request_bytes = request_bytes},
                   .last = Action::kBeginCycle,
                   .phase = Phase::kMarking,
                   .has_helpers = true,
                   .tenured_bytes = 16 * kMiB},
                  sizing, pacer);
  };
  EXPECT_TRUE(first_step(64 * kKiB).hands_over);
  EXPECT_EQ(first_step(8 * kMiB).action, Action::kStep);
  EXPECT_FALSE(first_step(8 * kMiB).hands_over);
}

// Collects `count` edens, of which `survival` survives, and `again` of that once more.
void CollectEdens(Sizing& sizing, int count, double survival, double again, Duration time) {
  for (int i = 0; i < count; ++i) {
    const size_t eden_bytes = sizing.eden_bytes();
    const auto survivors = static_cast<size_t>(static_cast<double>(eden_bytes) * survival);
    sizing.AfterMinor(
        {.eden_bytes = eden_bytes,
         .eden_survivor_bytes = survivors,
         .aged_bytes = survivors,
         .aged_survivor_bytes = static_cast<size_t>(static_cast<double>(survivors) * again),
         .time = time,
         .interval = 100ms});
  }
}

size_t SettledEden(double again, Duration time) {
  Sizing sizing({.heap_limit = kGiB});
  sizing.AfterMajor({.tenured_bytes = 50 * kMiB});
  CollectEdens(sizing, 100, 0.2, again, time);
  return sizing.eden_bytes();
}

TEST(SizingRulesTest, EdenGrowsWhileItsSurvivorsSoonDieAndCollectingThemTakesLong) {
  EXPECT_EQ(SettledEden(0.2, 40ms), kMaxEdenBytes);
  EXPECT_EQ(SettledEden(0.2, 2ms), 4 * kMiB);
  EXPECT_EQ(SettledEden(0.98, 40ms), 4 * kMiB);
}

TEST(SizingRulesTest, EdenShrinksOnceItsSizeSavesNothing) {
  Sizing sizing({.heap_limit = kGiB});
  sizing.AfterMajor({.tenured_bytes = 50 * kMiB});
  CollectEdens(sizing, 100, 0.2, 0.2, 40ms);
  CollectEdens(sizing, 100, 0.2, 1, 40ms);
  EXPECT_EQ(sizing.eden_bytes(), 4 * kMiB);
}

TEST(SizingRulesTest, AfterAShortBurstOfSurvivorsABiggerEdenIsTried) {
  Sizing sizing({.heap_limit = kGiB});
  sizing.AfterMajor({.tenured_bytes = 50 * kMiB});
  CollectEdens(sizing, 3, 1, 1, 40ms);
  ASSERT_TRUE(sizing.allocates_old());
  ASSERT_TRUE(sizing.AfterAllocatingOld(4 * kMiB));
  CollectEdens(sizing, 1, 0, 0, 1ms);
  ASSERT_EQ(sizing.eden_bytes(), kBigEdenBytes);
  CollectEdens(sizing, 1, 1, 1, 40ms);
  EXPECT_EQ(sizing.eden_bytes(), 2 * kBigEdenBytes);
}

TEST(SizingRulesTest, AllocatingOldEndsOnceObjectsDieInABigEdenThoughNotInASmallOne) {
  Sizing sizing({.heap_limit = kGiB});
  sizing.AfterMajor({.tenured_bytes = 50 * kMiB});
  CollectEdens(sizing, 3, 1, 1, 40ms);
  size_t old_bytes = 0;
  for (; sizing.allocates_old() && old_bytes < 2 * kGiB; old_bytes += kMiB) {
    if (sizing.AfterAllocatingOld(kMiB))
      CollectEdens(sizing, 1, sizing.eden_bytes() > kBigEdenBytes ? 0.2 : 1, 1, 40ms);
  }
  EXPECT_FALSE(sizing.allocates_old());
  EXPECT_GT(old_bytes, 512 * kMiB);
  EXPECT_EQ(sizing.eden_bytes(), 2 * kBigEdenBytes);
}

size_t GrowthAfterCycle(size_t live_bytes, Duration time, Duration interval) {
  Sizing sizing({.heap_limit = 100 * kGiB});
  sizing.AfterMajor({.tenured_bytes = live_bytes,
                     .time = time,
                     .interval = interval,
                     .entered_bytes = live_bytes / 2,
                     .was_cycle = true});
  return sizing.growth_bytes();
}

TEST(SizingRulesTest, TheHeapGrowsLessTheLessOfTheTimeItsCyclesTake) {
  EXPECT_EQ(GrowthAfterCycle(kGiB, 1s, 2s), 768 * kMiB);
  EXPECT_NEAR(GrowthAfterCycle(kGiB, 1s, 14s), 512 * kMiB, kMiB);
  EXPECT_EQ(GrowthAfterCycle(kGiB, 1s, 1000s), 384 * kMiB);
  EXPECT_GT(GrowthAfterCycle(8 * kMiB, 10ms, 20ms), 8 * kMiB);
  EXPECT_EQ(GrowthAfterCycle(8 * kMiB, 10ms, 20s), 4 * kMiB);
}

TEST(PacingTest, CardsAreCleanedDuringACycleThoughObjectsAreAllocatedOld) {
  Sizing sizing({.heap_limit = kGiB});
  const Pacer pacer(1ms, /*is_given=*/true);
  CollectEdens(sizing, 3, 1, 1, 40ms);
  const auto cleans = [&](Phase phase, size_t bytes) {
    const Decision decision = Decide({.phase = phase, .bytes_since_minor = bytes}, sizing, pacer);
    return decision.action == Action::kMinor && decision.cause == Cause::kCards;
  };
  EXPECT_TRUE(cleans(Phase::kMarking, 2 * pacer.eden_cap()));
  EXPECT_TRUE(cleans(Phase::kCompacting, 2 * pacer.eden_cap()));
  EXPECT_FALSE(cleans(Phase::kMarking, pacer.eden_cap()));
  EXPECT_FALSE(cleans(Phase::kIdle, 2 * pacer.eden_cap()));
  const Pressure big{
      .occasion = {.request_bytes = kMiB}, .phase = Phase::kMarking, .bytes_since_minor = kMiB};
  EXPECT_NE(Decide(big, sizing, pacer).action, Action::kMinor);
}

TEST(SizingRulesTest, WhatOnlyFinalizersKeepBuysNoRoom) {
  Sizing sizing({.heap_limit = kGiB});
  sizing.AfterMajor({.tenured_bytes = 500 * kMiB, .finalizable_bytes = 400 * kMiB});
  EXPECT_EQ(sizing.growth_bytes(), 75 * kMiB);
}

TEST(SizingRulesTest, EdenFollowsTheThreadsThatAreAwake) {
  Sizing sizing({.heap_limit = kGiB});
  sizing.NoteMutators(2);
  sizing.NoteMutators(1);
  EXPECT_EQ(sizing.eden_bytes(), 8 * kMiB);
  for (int i = 0; i < 1000; ++i) sizing.NoteMutators(1);
  EXPECT_EQ(sizing.eden_bytes(), kMinEdenBytes);
}

}  // namespace
}  // namespace tenure::internal
