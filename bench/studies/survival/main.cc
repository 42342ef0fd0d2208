// Times Churn for each nursery size, survival rate and mode.
#include <algorithm>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/strings/str_format.h"
#include "bench/studies/common/command.h"
#include "bench/studies/survival/churn.h"
#include "benchmark/benchmark.h"

ABSL_FLAG(std::string, survival, "0,1,10,25,50,75,90", "Survival rates, in percent");
ABSL_FLAG(std::string, nursery, "", "Nursery sizes. Empty: that of TENURE_OPTIONS, or 1M,4M,32M");
ABSL_FLAG(std::string, mode, "", "Modes. Empty: that of TENURE_OPTIONS, or all three");
ABSL_FLAG(std::string, object_size, "32", "Size of each object, with its 8-byte header");
ABSL_FLAG(std::string, mutation, "0", "Stores of a survivor into old space, per 100 allocations");
ABSL_FLAG(int, cluster, 1, "Survivors come in runs of this many objects");
ABSL_FLAG(std::string, allocate, "256M", "How much a repetition allocates; at least 4 nurseries");

namespace tenure::studies {
namespace {

constexpr char kUsage[] =
    "times allocation against the survival rate; see docs/studies.md.\n"
    "Lists are separated by commas. Google Benchmark's flags work too.";

constexpr size_t kMostBytes = size_t{1} << 36;
constexpr size_t kLeastLaps = 4;
constexpr size_t kLeastObjectsPerLap = 16;

int failures = 0;

std::string NameOf(const ChurnSpec& spec) {
  return absl::StrFormat("%s/nursery:%s/survival:%g", ModeName(spec.mode),
                         SizeName(spec.nursery_bytes), 100 * spec.survival);
}

void Reject(benchmark::State& state, const ChurnSpec& spec, absl::string_view reason) {
  ++failures;
  absl::FPrintF(stderr, "%s: %s\n", NameOf(spec), reason);
  state.SkipWithError(std::string(reason).c_str());
}

void Count(benchmark::State& state, const Churn& churn) {
  const Stats stats = churn.stats();
  const auto per_byte = [&](double bytes) { return bytes / stats.allocated_bytes; };
  const uint64_t collections = stats.minor_collections + stats.major_collections;
  state.counters = {
      {"counted_%", 100 * churn.CountedSurvival().value_or(0)},
      {"copied/B", per_byte(stats.copied_bytes)},
      {"promoted/B", per_byte(stats.promoted_bytes)},
      {"marked/B", per_byte(stats.marked_bytes)},
      {"pause_ms", stats.pause_total_ms / std::max<uint64_t>(collections, 1)},
      {"pause_max_ms", stats.pause_max_ms},
      {"peak_MiB", static_cast<double>(stats.peak_committed_bytes) / kMiB},
  };
}

// An iteration is one allocation.
void BM_Churn(benchmark::State& state, const ChurnSpec& spec, const Options& options) {
  const absl::StatusOr<std::unique_ptr<Churn>> created = Churn::Create(spec, options);
  if (!created.ok()) return Reject(state, spec, created.status().message());
  Churn& churn = **created;
  while (state.KeepRunningBatch(churn.objects_per_lap())) {
    if (!churn.Lap()) return Reject(state, spec, "out of memory");
  }
  Count(state, churn);
  // Stress collects before the nursery is full, so a collection finds less than L in it.
  if (options.stress != 0) return;
  if (const absl::Status status = churn.CheckSurvival(); !status.ok()) {
    Reject(state, spec, status.message());
  }
}

// Shows one short line for each benchmark. The JSON has every repetition.
class MedianReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    absl::PrintF("%-40s %9s", "Benchmark", "ns/alloc");
    for (const char* column : kColumns) absl::PrintF(" %12s", column);
    absl::PrintF("\n");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.counters.empty() || (run.repetitions > 1 && run.aggregate_name != "median")) continue;
      absl::PrintF("%-40s %9.2f", run.run_name.function_name, run.GetAdjustedRealTime());
      for (const char* column : kColumns) absl::PrintF(" %12.3f", run.counters.at(column).value);
      absl::PrintF("\n");
      std::fflush(stdout);
    }
  }

 private:
  static constexpr const char* kColumns[] = {"counted_%", "copied/B",     "promoted/B", "marked/B",
                                             "pause_ms",  "pause_max_ms", "peak_MiB"};
};

std::vector<ChurnSpec> SpecsFromFlags(const Options& options) {
  std::string nurseries = absl::GetFlag(FLAGS_nursery);
  if (nurseries.empty()) nurseries = options.nursery ? SizeName(*options.nursery) : "1M,4M,32M";
  std::string modes = absl::GetFlag(FLAGS_mode);
  if (modes.empty()) {
    modes = options.mode ? ModeName(*options.mode) : "generational,semispace,marksweep";
  }
  ChurnSpec spec;
  const std::string object_size = absl::GetFlag(FLAGS_object_size);
  spec.object_bytes = (SizeFlag("object_size", object_size, 16, kMaxObjectBytes) + 7) / 8 * 8;
  spec.mutation = PercentFlag("mutation", absl::GetFlag(FLAGS_mutation), 100) / 100;
  spec.cluster = CountFlag("cluster", absl::GetFlag(FLAGS_cluster));
  const size_t least_nursery = std::max<size_t>(512, kLeastObjectsPerLap * spec.object_bytes);

  // The modes are innermost, so that the runs to be compared are close in time.
  std::vector<ChurnSpec> specs;
  for (const std::string& nursery : SplitFlag("nursery", nurseries)) {
    spec.nursery_bytes = SizeFlag("nursery", nursery, least_nursery, kMostBytes);
    for (const std::string& survival : SplitFlag("survival", absl::GetFlag(FLAGS_survival))) {
      spec.survival = PercentFlag("survival", survival, 99) / 100;
      for (const std::string& mode : SplitFlag("mode", modes)) {
        spec.mode = ModeFlag("mode", mode);
        specs.push_back(spec);
      }
    }
  }
  return specs;
}

void RegisterBenchmarks() {
  const Options options = EnvironmentOptions();
  const size_t bytes = SizeFlag("allocate", absl::GetFlag(FLAGS_allocate), 0, kMostBytes);
  const std::vector<ChurnSpec> specs = SpecsFromFlags(options);
  for (const ChurnSpec& spec : specs) {
    const size_t laps = std::max(kLeastLaps, bytes / spec.nursery_bytes);
    benchmark::RegisterBenchmark(NameOf(spec).c_str(), BM_Churn, spec, options)
        ->Iterations(laps * (spec.nursery_bytes / spec.object_bytes));
  }
  benchmark::AddCustomContext(
      "workload",
      absl::StrFormat("%d-byte objects, survivors in runs of %d, %g stores per 100 allocations%s%s",
                      specs[0].object_bytes, specs[0].cluster, 100 * specs[0].mutation,
                      options.ToString().empty() ? "" : ", ", options.ToString()));
}

// Google Benchmark takes --help for itself, and would list only its own flags.
void PrintHelp() {
  std::string program = "survival";
  std::string help = "--help";
  char* arguments[] = {program.data(), help.data()};
  ParseFlags(2, arguments, kUsage);
}

int Main(int argc, char** argv) {
  // Ahead of the user's flags, which can then override it.
  std::string repetitions = "--benchmark_repetitions=3";
  std::vector<char*> arguments(argv, argv + argc);
  arguments.insert(arguments.begin() + 1, repetitions.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data(), PrintHelp);
  ParseFlags(count, arguments.data(), kUsage);

  RegisterBenchmarks();
  MedianReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace tenure::studies

int main(int argc, char** argv) { return tenure::studies::Main(argc, argv); }
