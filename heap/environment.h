// What a heap takes from the machine, so that tests can stand in for it.
#ifndef TENURE_HEAP_ENVIRONMENT_H_
#define TENURE_HEAP_ENVIRONMENT_H_

#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "tenure/heap.h"

namespace tenure::internal {

// Zero takes the real value or the default.
struct Environment {
  size_t page_bytes = 0;
  size_t mark_stack_entries = 0;
  bool portable_card_scan = false;
  bool helpers_go_first = false;  // See MarkTeam.
  bool counts_time = false;       // As under `check`: see WorkClock.
  std::string system_root = {};   // Put before the paths of /proc and of cgroups.
};

absl::StatusOr<std::unique_ptr<Heap>> CreateHeap(const Options& options, const Host& host,
                                                 const Environment& environment);

}  // namespace tenure::internal

#endif  // TENURE_HEAP_ENVIRONMENT_H_
