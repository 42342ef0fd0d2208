// Runs the model test for as long as asked. The seeds count up from --seed.
#include <cstdint>
#include <cstdio>
#include <random>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "tests/model/coverage.h"
#include "tests/model/program.h"

ABSL_FLAG(absl::Duration, duration, absl::ZeroDuration(), "Stop after this long, such as 10m.");
ABSL_FLAG(double, operations, 0, "Stop after this many operations, such as 1e9.");
ABSL_FLAG(uint64_t, programs, 0, "Stop after this many programs.");
ABSL_FLAG(uint64_t, seed, 0, "The first program's seed. 0 picks one at random.");
ABSL_FLAG(bool, threads, false, "Run several programs at once in each heap.");
ABSL_FLAG(bool, coverage, false, "At the end, list how often each case came up.");

namespace tenure::model {
namespace {

// The first to be reached ends the run. Zero is no limit.
struct Limits {
  bool Reached(const Totals& totals, absl::Duration elapsed) const {
    return (duration > absl::ZeroDuration() && elapsed >= duration) ||
           (operations > 0 && static_cast<double>(totals.operations) >= operations) ||
           (programs > 0 && totals.programs >= programs);
  }

  absl::Duration duration = absl::GetFlag(FLAGS_duration);
  double operations = absl::GetFlag(FLAGS_operations);
  uint64_t programs = absl::GetFlag(FLAGS_programs);
};

void PrintTotals(const Totals& totals, absl::Duration elapsed) {
  const double seconds = absl::ToDoubleSeconds(elapsed);
  absl::PrintF("%7.1f s: %d operations (%.2fM/s), %d programs, %d collections compared\n", seconds,
               totals.operations, static_cast<double>(totals.operations) / seconds / 1e6,
               totals.programs, totals.collections);
  std::fflush(stdout);
}

void PrintCoverage(const Totals& totals) {
  for (const auto& [mode, covered] : totals.covered) {
    absl::PrintF("%s\n", mode);
    for (const auto& [name, count] : covered) absl::PrintF("%14d  %s\n", count, name);
  }
}

void Soak(const Limits& limits, uint64_t seed) {
  constexpr absl::Duration kReportEvery = absl::Seconds(5);
  absl::PrintF("Starting at seed %d\n", seed);
  std::fflush(stdout);

  Totals totals;
  const absl::Time start = absl::Now();
  absl::Duration elapsed;
  absl::Duration reported;
  while (!limits.Reached(totals, elapsed)) {
    if (elapsed - reported >= kReportEvery) {
      PrintTotals(totals, elapsed);
      reported = elapsed;
    }
    (absl::GetFlag(FLAGS_threads) ? RunSeedOnThreads : RunSeed)(seed++, totals);
    elapsed = absl::Now() - start;
  }
  if (absl::GetFlag(FLAGS_coverage)) PrintCoverage(totals);
  PrintTotals(totals, elapsed);
  absl::PrintF("The heap always matched the model: %d objects compared.\n",
               totals.objects_compared);
}

}  // namespace
}  // namespace tenure::model

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage(
      "runs random programs against Tenure and a model, for a minute unless given a limit");
  const bool has_arguments = absl::ParseCommandLine(argc, argv).size() > 1;
  tenure::model::Limits limits;
  if (has_arguments || limits.duration < absl::ZeroDuration() || !(limits.operations >= 0)) {
    std::fputs(
        "Usage: soak [--duration=10m] [--operations=1e9] [--programs=N] [--seed=N] [--threads]\n",
        stderr);
    return 64;
  }
  if (limits.duration == absl::ZeroDuration() && limits.operations == 0 && limits.programs == 0) {
    limits.duration = absl::Minutes(1);
  }
  const uint64_t seed = absl::GetFlag(FLAGS_seed);
  tenure::model::Soak(limits, seed != 0 ? seed : uint64_t{std::random_device()()} << 16);
  return 0;
}
