// Runs a workload in a heap of its own.
#ifndef BENCH_WORKLOADS_RUN_ON_TENURE_H_
#define BENCH_WORKLOADS_RUN_ON_TENURE_H_

#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bench/workloads/tenure_memory.h"
#include "tenure/heap.h"

namespace tenure::bench {

// Returns the checksum.
template <class Workload>
absl::StatusOr<int64_t> RunOnTenure(Workload workload, const Options& options, int halvings = 0) {
  const absl::StatusOr<std::unique_ptr<Heap>> heap = Heap::Create(options);
  if (!heap.ok()) return heap.status();
  if (absl::Status status = workload.Register(**heap); !status.ok()) return status;
  return workload.Run(TenureMemory((*heap)->mutator()), halvings);
}

}  // namespace tenure::bench

#endif  // BENCH_WORKLOADS_RUN_ON_TENURE_H_
