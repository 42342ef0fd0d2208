// Allocation's slow path: chooses a space, collects when it must, and refills the inline buffer.
#ifndef TENURE_HEAP_ALLOCATOR_H_
#define TENURE_HEAP_ALLOCATOR_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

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

  // A copy in old space of the object that `handle` holds, which may move meanwhile.
  std::optional<Object> CopyToOld(uint64_t handle);

  // `callback` says whether to try again.
  void set_limit_callback(std::function<bool(size_t bytes)> callback) {
    on_limit_ = std::move(callback);
  }

  // Makes the next allocation collect, if objects now own enough native memory.
  void NoteExternalBytes() {
    if (IsExternalCollectionDue()) RetireBuffer();
  }

  // Accounts for what was allocated inline, and sends the next allocation to the slow path.
  void RetireBuffer();
  size_t bytes_in_buffer() const { return heap_.mutator.top - buffer_begin_; }

 private:
  struct Request {
    const TypeSpec& spec;
    size_t payload_bytes;
    size_t bytes;
    bool may_move;

    bool is_large() const { return payload_bytes > kMaxSmallPayloadBytes; }
  };
  using Result = std::optional<Object>;

  const TypeSpec& CheckedSpec(TypeId type, size_t fixed_bytes, size_t length) const;
  void RecordInitialStores(Object object, const TypeSpec& spec, size_t written_bytes);
  bool IsExternalCollectionDue() const;
  void CollectIfDue();
  Result PlaceOrAsk(const Request& request);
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
  std::function<bool(size_t bytes)> on_limit_;
  Address buffer_begin_ = 0;
  bool is_buffer_young_ = false;
  SizeClass buffer_class_ = kTinyClass;  // Of the last run in old space.
  bool has_collected_ = false;           // In this call.
};

}  // namespace tenure::internal

#endif  // TENURE_HEAP_ALLOCATOR_H_
