#include "bench/studies/survival/churn.h"

#include <memory>

#include "bench/studies/common/command.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenure::studies {
namespace {

std::unique_ptr<Churn> RunLaps(const ChurnSpec& spec, int laps, const Options& options = {}) {
  std::unique_ptr<Churn> churn = Churn::Create(spec, options).value();
  for (int lap = 0; lap < laps; ++lap) EXPECT_TRUE(churn->Lap());
  return churn;
}

TEST(ChurnTest, EachModeCountsTheSurvivalThatWasAskedFor) {
  for (const Mode mode : kModes) {
    for (const double survival : {0.0, 0.01, 0.1, 0.5, 0.9}) {
      for (const auto& [object_bytes, mutation] : {std::pair<size_t, double>(32, 0), {104, 0.3}}) {
        SCOPED_TRACE(testing::Message() << ModeName(mode) << " " << survival << " " << mutation);
        const auto churn = RunLaps({mode, 256 * kKiB, survival, object_bytes, mutation}, 8);
        EXPECT_EQ(churn->CheckSurvival(), absl::OkStatus());
      }
    }
  }
}

TEST(ChurnTest, MajorCollectionsLeaveTheCountAlone) {
  const auto churn = RunLaps({Mode::kGenerational, 1024 * kKiB, 0.9}, 16);
  ASSERT_GT(churn->stats().major_collections, 0);
  EXPECT_EQ(churn->CheckSurvival(), absl::OkStatus());
}

TEST(ChurnTest, ClustersLeaveTheSurvivalAlone) {
  for (const Mode mode : kModes) {
    EXPECT_EQ(RunLaps({mode, 256 * kKiB, 0.1, 32, 0.1, 300}, 8)->CheckSurvival(), absl::OkStatus());
  }
}

TEST(ChurnTest, SemispaceCopiesWhatTheModelSays) {
  const Stats stats = RunLaps({Mode::kSemispace, 64 * kKiB, 0.75}, 20)->stats();
  EXPECT_NEAR(static_cast<double>(stats.copied_bytes) / stats.allocated_bytes, 3, 0.1);
}

TEST(ChurnTest, MutationDirtiesCards) {
  EXPECT_EQ(RunLaps({Mode::kGenerational, 64 * kKiB, 0.1}, 4)->stats().cards_scanned, 0);
  EXPECT_GT(RunLaps({Mode::kGenerational, 64 * kKiB, 0.1, 32, 0.5}, 4)->stats().cards_scanned, 0);
}

TEST(ChurnTest, TheCheckFailsWhenCollectionsComeEarly) {
  const auto churn = RunLaps({Mode::kGenerational, 64 * kKiB, 0.5}, 4, {.stress = 100});
  EXPECT_THAT(std::string(churn->CheckSurvival().message()),
              testing::HasSubstr("asked for 50% survival, but the heap counted"));
}

TEST(ChurnTest, TheCheckFailsWithoutACollection) {
  EXPECT_FALSE(RunLaps({Mode::kGenerational, 64 * kKiB, 0.5}, 0)->CheckSurvival().ok());
}

}  // namespace
}  // namespace tenure::studies
