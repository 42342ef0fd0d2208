// Every root of a heap, and the embedder's callbacks.
#ifndef TENURE_ROOTS_ROOT_SET_H_
#define TENURE_ROOTS_ROOT_SET_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/address.h"
#include "core/object.h"
#include "core/type_table.h"
#include "roots/finalizers.h"
#include "roots/handle_table.h"
#include "roots/native_owners.h"
#include "roots/range_list.h"
#include "roots/weak_edges.h"
#include "tenure/tracer.h"

namespace tenure::internal {

// Tells a diagnostic tracer whose slots come next.
class RootObserver {
 public:
  // `skipped_by_minor` is true for slots that must not point at a young object.
  virtual void BeginRoots(const std::string& owner, bool skipped_by_minor) = 0;

 protected:
  ~RootObserver() = default;
};

class RootSet {
 public:
  // The slots of `mutator`'s Locals go in `local_memory`.
  RootSet(const TypeTable& types, MutatorState& mutator, Range local_memory,
          const Stopper& stopper);

  HandleTable& handles() { return handles_; }
  RangeList& ranges() { return ranges_; }
  Finalizers& finalizers() { return finalizers_; }
  NativeOwners& native_owners() { return native_owners_; }
  Range local_stack(SlotKind kind) const;

  // Pinned objects are in non-moving space, and are roots.
  void Pin(Address reference) { ++pin_counts_[reference]; }
  bool Unpin(Address reference);
  bool IsPinned(Address reference) const { return pin_counts_.contains(reference); }

  // The object under construction on an allocation's slow path.
  void set_staged(std::optional<Object> staged) { staged_ = staged; }

  // Exactly one of the two callbacks is not null.
  uint64_t AddCallback(std::string name, RootCallback roots, AfterTraceCallback after_trace,
                       void* context);
  bool RemoveCallback(uint64_t id);

  void TraceAll(Tracer& tracer, RootObserver* observer = nullptr);
  // Skips the roots that are known to point at no young object.
  void TraceForMinor(Tracer& tracer);
  // Ends tracing: ephemerons, weak references, finalizers, release hooks and after-trace callbacks,
  // in that order. Returns the count of visits to the first four.
  size_t Finish(WeakEdges& weak, LateTrace& trace, const Liveness& liveness);

 private:
  struct Callback {
    uint64_t id;
    std::string name;
    RootCallback roots;
    AfterTraceCallback after_trace;
    void* context;
  };

  // The roots that have no barrier, and so are part of every collection.
  void TraceUnbarriered(Tracer& tracer, RootObserver* observer);

  const TypeTable& types_;
  const MutatorState& mutator_;
  Range local_memory_;
  HandleTable handles_;
  RangeList ranges_;
  Finalizers finalizers_;
  NativeOwners native_owners_;
  // Ordered, so that a replayed run marks in the same order.
  std::map<Address, size_t> pin_counts_;
  std::optional<Object> staged_;
  std::vector<Callback> callbacks_;
  uint64_t next_callback_id_ = 1;
};

}  // namespace tenure::internal

#endif  // TENURE_ROOTS_ROOT_SET_H_
