// What a heap takes from the machine and its caller, so that tests can stand in for it.
#ifndef TENURE_OPTIONS_ENVIRONMENT_H_
#define TENURE_OPTIONS_ENVIRONMENT_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

namespace tenure::internal {

// Zero takes the real value or the default.
struct Environment {
  size_t page_bytes = 0;
  size_t physical_bytes = 0;
  uint32_t cores = 0;  // If given, the smallest heap has helpers.
  size_t mark_stack_entries = 0;
  size_t weak_list_entries = 0;  // As if malloc had room for no more.
  size_t cementing_cost = 0;     // See PinnedObjects.
  size_t round_cards = 0;        // See ParallelCards.
  bool portable_card_scan = false;
  bool always_compacts = false;   // As under `stress`.
  bool helpers_go_first = false;  // See Team. They then join in every minor collection.
  bool cures_nepotism = false;    // In every cycle.
  const std::atomic<bool>* marking_gate = nullptr;  // See ConcurrentMarker.
  bool skips_last_check = false;                    // Of barriers, when the heap is destroyed.
  bool is_from_c = false;                           // Messages name the calls of the C API.
  bool counts_time = false;                         // As under `check`: see WorkClock.
  std::string system_root = {};                     // Put before the paths of /proc and of cgroups.
};

}  // namespace tenure::internal

#endif  // TENURE_OPTIONS_ENVIRONMENT_H_
