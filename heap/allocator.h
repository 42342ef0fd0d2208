// Allocation's slow path: chooses a space, collects when it must, and refills the inline buffer.
#ifndef TENURE_HEAP_ALLOCATOR_H_
#define TENURE_HEAP_ALLOCATOR_H_

#include <cstddef>
#include <optional>

#include "core/object.h"
#include "heap/checker.h"
#include "heap/collector.h"
#include "heap/policy.h"
#include "heap/provisioner.h"
#include "heap/spaces.h"
#include "heap/stress.h"
#include "inspect/pause_log.h"
#include "roots/root_set.h"
#include "tenure/stats.h"

namespace tenure::internal {

class Allocator {
 public:
  struct Parts {
    MutatorState& mutator;
    Spaces& spaces;
    RootSet& roots;
    Policy& policy;
    Provisioner& provisioner;
    Collector& collector;
    Checker& checker;
    PauseLog& pauses;
    Stats& stats;
  };

  Allocator(const Parts& parts, const StressSchedule& stress) : heap_(parts), stress_(stress) {}

  // Null if there is no room. The fixed part is copied from `staged`, or is zero if that is null.
  void* Allocate(TypeId type, size_t fixed_bytes, size_t length, void* staged);

  // Accounts for what was allocated inline, and sends the next allocation to the slow path.
  void RetireBuffer();
  size_t bytes_in_buffer() const { return heap_.mutator.top - buffer_begin_; }

 private:
  struct Request {
    const TypeSpec& spec;
    size_t payload_bytes;
    size_t bytes;

    bool is_large() const { return payload_bytes > kMaxSmallPayloadBytes; }
  };
  using Result = std::optional<Object>;

  Result Place(const Request& request);
  Result PlaceTenured(const Request& request, uint64_t majors_before);
  bool BelongsInNursery(const Request& request) const;
  Result TryNursery(const Request& request);
  Result TryTenured(const Request& request);
  Result TryOld(const Request& request);
  Result TryWithSmallerNursery(const Request& request);
  size_t CostOf(const Request& request) const;
  Object OpenBuffer(Range room, const Request& request, bool stays_open);
  void Collect(Collection collection, Cause cause);
  bool may_collect() const { return heap_.mutator.no_collect_depth == 0; }

  Parts heap_;
  StressSchedule stress_;
  Address buffer_begin_ = 0;
  bool is_buffer_young_ = false;
  SizeClass buffer_class_ = kTinyClass;  // Of the last run in old space.
  bool has_collected_ = false;           // In this call.
};

}  // namespace tenure::internal

#endif  // TENURE_HEAP_ALLOCATOR_H_
