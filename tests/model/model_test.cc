// Runs a fixed set of random programs against Tenure and a plain model.
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/config.h"
#include "gtest/gtest.h"
#include "tenure/heap.h"
#include "tests/model/choices.h"
#include "tests/model/coverage.h"
#include "tests/model/failure.h"
#include "tests/model/plan.h"
#include "tests/model/program.h"

namespace tenure::model {
namespace {

// A few seeds of each style in each mode, so that the rare styles are sure to run.
std::vector<uint64_t> SeedsOfRound(uint64_t round) {
  constexpr uint64_t kCandidates = 2000;
  std::map<std::pair<Mode, Style>, int> taken;
  std::vector<uint64_t> seeds;
  for (uint64_t seed = round * kCandidates + 1; seed <= (round + 1) * kCandidates; ++seed) {
    Choices choices(seed);
    const Plan plan = ChoosePlan(choices);
    const Mode mode = *plan.options.mode;
    const int quota =
        (plan.style == Style::kOutgrow ? 1 : 8) * (mode == Mode::kGenerational ? 2 : 1);
    if (taken[{mode, plan.style}]++ < quota) seeds.push_back(seed);
  }
  return seeds;
}

bool MustHappen(size_t event, Mode mode) {
  if (event >= kFirstUnreplayableEvent) return false;  // The test of threads asks for these.
  if (event >= kFirstGenerationalEvent) return mode == Mode::kGenerational;
  if (event >= kFirstMovingEvent) return mode != Mode::kMarkSweep;
  return event < kFirstIncrementalEvent || mode != Mode::kSemispace;
}

[[maybe_unused]] std::vector<std::string> NeverReached(Totals totals) {
  std::vector<std::string> gaps;
  for (const Mode mode : {Mode::kGenerational, Mode::kSemispace, Mode::kMarkSweep}) {
    auto& covered = totals.covered[ModeName(mode)];
    if (covered.empty()) gaps.emplace_back(ModeName(mode));
    for (size_t event = 0; event < kEventCount; ++event) {
      if (!MustHappen(event, mode)) covered.erase(kEventNames[event]);
    }
    for (const auto& [name, count] : covered) {
      if (count == 0) gaps.push_back(name + " in " + ModeName(mode));
    }
  }
  return gaps;
}

// About one program in ten thousand comes to this.
TEST(ModelTest, GapsAroundObjectsThatWerePinnedTakeNoRoomFromAFixedHalf) {
  Totals totals;
  for (const uint64_t seed : {23444, 7006446, 7010158}) RunSeed(seed, totals);
  EXPECT_GT(totals.collections, 0);
}

// Programs that never reach a case prove nothing about it. What a seed reaches depends on when the
// heap collects, so a change of policy may call for another round. Only programs that replay count,
// so that the OS has no say in the result.
TEST(ModelTest, AgreesAfterEveryCollection) {
  Totals totals;
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
  // A round is several times slower here, and the other builds ask for every case.
  for (const uint64_t seed : SeedsOfRound(0)) RunSeed(seed, totals);
  EXPECT_GT(totals.collections, 0);
#else
  constexpr uint64_t kLeastRounds = 2;
  Totals uncounted;
  for (uint64_t round = 0; round < kLeastRounds || (round < 8 && !NeverReached(totals).empty());
       ++round) {
    for (const uint64_t seed : SeedsOfRound(round)) {
      if (Choices choices(seed); ChoosePlan(choices).replays()) {
        RunSeed(seed, totals);
      } else if (round < kLeastRounds) {
        RunSeed(seed, uncounted);
      }
    }
  }
  EXPECT_EQ(NeverReached(totals), std::vector<std::string>());
#endif
}

TEST(ModelTest, ASeedReplaysTheSameProgram) {
  Totals first;
  Totals second;
  for (uint64_t seed = 1; first.programs < 16; ++seed) {
    if (Choices choices(seed); !ChoosePlan(choices).replays()) continue;
    RunSeed(seed, first);
    RunSeed(seed, second);
  }
  EXPECT_EQ(first.operations, second.operations);
  EXPECT_EQ(first.objects_compared, second.objects_compared);
  EXPECT_EQ(first.covered, second.covered);
}

TEST(ModelDeathTest, AMismatchOrACrashPrintsTheReplayCommand) {
  const ReplayNotice notice(42, "a plan");
  EXPECT_DEATH(Fail("a mismatch"), "a mismatch\n\n.*\n.*run soak --seed=42 --programs=1");
  EXPECT_DEATH(std::raise(SIGSEGV), "run soak --seed=42 --programs=1");
}

}  // namespace
}  // namespace tenure::model
