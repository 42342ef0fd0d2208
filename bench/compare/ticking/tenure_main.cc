// Usage: ticking_tenure NAME
// Records a workload on Tenure, with the options in TENURE_OPTIONS.
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include "absl/status/statusor.h"
#include "bench/compare/ticking/recorded_workloads.h"
#include "bench/workloads/catalog.h"
#include "bench/workloads/run_on_tenure.h"
#include "bench/workloads/tenure_memory.h"
#include "tenure/heap.h"

namespace tenure::bench {
namespace {

int Main(std::string_view name) {
  return RunRecordedWorkload<Ticking<TenureMemory>>(name, [](auto workload) {
    const absl::StatusOr<Options> options = Options{}.WithEnvironment();
    const absl::StatusOr<int64_t> checksum =
        options.ok() ? RunOnTenure(workload, *options) : options.status();
    if (!checksum.ok()) {
      std::cerr << checksum.status().message() << '\n';
      return kUsageStatus;
    }
    PrintChecksum(*checksum);
    return EXIT_SUCCESS;
  });
}

}  // namespace
}  // namespace tenure::bench

int main(int argc, char** argv) { return tenure::bench::Main(argc > 1 ? argv[1] : ""); }
