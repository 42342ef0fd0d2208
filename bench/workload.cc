// Runs one workload on Tenure, with the options in TENURE_OPTIONS, and prints its checksum.
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bench/workloads/catalog.h"
#include "bench/workloads/run_on_tenure.h"
#include "bench/workloads/tenure_memory.h"
#include "tenure/heap.h"

namespace tenure::bench {
namespace {

int Refuse(const absl::Status& status) {
  std::cerr << "workload: " << status.message() << '\n';
  return kUsageStatus;
}

int Main(int argc, char** argv) {
  const absl::StatusOr<Options> options = Options{}.WithEnvironment();
  if (!options.ok()) return Refuse(options.status());
  return RunNamedWorkload<TenureMemory>(argc, argv, [&](auto workload) {
    const absl::StatusOr<int64_t> checksum = RunOnTenure(workload, *options);
    if (!checksum.ok()) return Refuse(checksum.status());
    PrintChecksum(*checksum);
    return EXIT_SUCCESS;
  });
}

}  // namespace
}  // namespace tenure::bench

int main(int argc, char** argv) { return tenure::bench::Main(argc, argv); }
