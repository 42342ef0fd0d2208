// The model test's programs that have threads, few enough to run under ThreadSanitizer.
#include <cstdint>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tenure/heap.h"
#include "tests/model/choices.h"
#include "tests/model/coverage.h"
#include "tests/model/plan.h"
#include "tests/model/program.h"

namespace tenure::model {
namespace {

using Names = std::vector<std::string>;

// Runs at least `least` of the seeds that `wants`, and more until each of `goals` has happened in
// each of `modes`. Returns what never did.
Names RunUntilReached(void (*run)(uint64_t, Totals&), bool (*wants)(const Plan&), int least,
                      const Names& goals,
                      const std::vector<Mode>& modes = {Mode::kGenerational, Mode::kMarkSweep}) {
  Totals totals;
  Names gaps = goals;
  int runs = 0;
  for (uint64_t seed = 1; runs < least || (runs < 20 * least && !gaps.empty()); ++seed) {
    Choices choices(seed);
    const Plan plan = ChoosePlan(choices);
    if (plan.style == Style::kOutgrow || !wants(plan)) continue;
    run(seed, totals);
    ++runs;
    gaps.clear();
    for (const Mode mode : modes) {
      for (const std::string& goal : goals) {
        if (totals.covered[ModeName(mode)][goal] == 0)
          gaps.push_back(goal + " in " + ModeName(mode));
      }
    }
  }
  return gaps;
}

TEST(ModelThreadsTest, ThreadsThatRunAtOnceKeepTheirOwnGraphs) {
  Names goals = {kEventNames[kInterrupted], kEventNames[kOutOfMemory], kEventNames[kRevived],
                 kEventNames[kReleasedInSteps]};
  for (const char* phase : kPhaseSuffixes) {
    for (const std::string name : {"store", "load a weak edge", "pin or unpin", "disturb roots"})
      goals.push_back(name + phase);
  }
  const auto any = [](const Plan& /*plan*/) { return true; };
  EXPECT_EQ(RunUntilReached(RunSeedOnThreads, any, 16, goals), Names());
}

TEST(ModelThreadsTest, ThreadsThatTakeTurnsShareAGraph) {
  const auto polls = [](const Plan& plan) { return plan.polls; };
  EXPECT_EQ(RunUntilReached(RunSeed, polls, 8,
                            {kEventNames[kStoppedAtSafepoint], kEventNames[kReachedOthersRoot]}),
            Names());
}

TEST(ModelThreadsTest, HelperThreadsMarkAllThatIsReachable) {
  const auto has_helpers = [](const Plan& plan) {
    return plan.environment.helpers_go_first && plan.marks_in_steps();
  };
  EXPECT_EQ(RunUntilReached(RunSeed, has_helpers, 8,
                            {kEventNames[kHelpedInPause], kEventNames[kHelpedInStep]}),
            Names());
}

TEST(ModelThreadsTest, HelperThreadsMarkWhileTheProgramRuns) {
  const auto has_helpers = [](const Plan& plan) {
    return plan.environment.helpers_go_first && plan.marks_in_steps() && !plan.tight();
  };
  EXPECT_EQ(RunUntilReached(RunSeed, has_helpers, 16, {kEventNames[kStoredBesideMarker]}), Names());
}

TEST(ModelThreadsTest, HelperThreadsCopyAllThatIsReachable) {
  const auto has_helpers = [](const Plan& plan) {
    return plan.environment.helpers_go_first && plan.options.mode == Mode::kGenerational;
  };
  EXPECT_EQ(RunUntilReached(RunSeed, has_helpers, 16,
                            {kEventNames[kCopiedTogether], kEventNames[kScannedCardsTogether]},
                            {Mode::kGenerational}),
            Names());
}

}  // namespace
}  // namespace tenure::model
