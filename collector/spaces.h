// A heap's memory, assembled.
#ifndef TENURE_COLLECTOR_SPACES_H_
#define TENURE_COLLECTOR_SPACES_H_

#include <chrono>
#include <cstddef>
#include <span>

#include "barrier/card_table.h"
#include "barrier/native_stores.h"
#include "barrier/slot_log.h"
#include "collector/address_space.h"
#include "collector/blueprint.h"
#include "core/budget.h"
#include "core/encoding.h"
#include "core/team.h"
#include "core/type_table.h"
#include "inspect/heap_view.h"
#include "marking/concurrent_marker.h"
#include "marking/marker.h"
#include "marking/mod_union_table.h"
#include "marking/parallel_marker.h"
#include "nursery/nursery.h"
#include "nursery/parallel_scan.h"
#include "oldgen/condemned.h"
#include "oldgen/large_space.h"
#include "oldgen/old_space.h"
#include "oldgen/tenured_range.h"
#include "options/environment.h"
#include "platform/lock.h"
#include "tenure/options.h"
#include "weak/weak_edges.h"

namespace tenure::internal {

struct Spaces {
  Spaces(AddressSpace reserved, const Encoding& host_encoding, const Options& options,
         const Host& host, const Environment& environment);

  // What the old, large and cemented objects take, dead or alive.
  size_t tenured_bytes() const {
    return old.occupied_bytes() + large.occupied_bytes() + pinned.cemented_bytes();
  }
  // The same, with the holes between them.
  size_t footprint_bytes() const { return tenured_bytes() + old.hole_bytes(); }

  bool has_use_for_helpers() const {
    return team.threads > 1 && tenured_bytes() >= team.least_bytes;
  }
  bool has_young() const {
    return blueprint.has_eden && nursery.used_bytes() + large.young_bytes() != 0;
  }
  // From the end of an incremental marking until its sweep begins. Buffers may be open.
  bool IsCondemned(Address reference) const {
    return internal::IsCondemned(old, large, pinned, reference);
  }
  // Passes cards that have just been cleaned on to the cycle, if it needs them.
  void NoteCleaned(std::span<const Range> batch);
  // The barrier, for small objects that have been put in old space without one.
  void RecordYoungReferences(Range objects);
  // Condemns what the marker has not reached.
  void EndMarking(bool sweeps_at_once);
  // Takes in every object.
  Range hull() const { return Hull(tenured.range(), nursery.region()); }
  // What the barrier lets through during marking: every address of the heap, and some others.
  ValueFilter marking_filter() const;

  const FatalReporter reporter;
  const Blueprint& blueprint;
  const std::chrono::nanoseconds pause_target;  // Zero is `off`.
  // Whether every major collection moves all that it can, so that a stale pointer is found.
  const bool always_compacts;
  const bool always_cures_nepotism;
  const Team team;
  HeapLock lock;           // On all of the heap.
  AddressSpace addresses;  // `tenured` has taken its side tables.
  const Encoding encoding;
  const size_t fixed_bytes;  // What the budget pays for the tables that do not grow.
  Budget budget;
  TypeTable types;
  TenuredRange tenured;
  CardTable cards;
  CardSet changed_cards;  // Cleaned during a cycle, and still to be looked at.
  NativeStores native_stores;
  SlotLog slot_log;
  OldSpace old;
  LargeSpace large;
  PinnedObjects pinned;
  WeakEdges weak;
  Marker marker;
  ParallelMarker parallel_marker;
  ConcurrentMarker concurrent_marker;
  ModUnionTable mod_union;
  Nursery nursery;
  ParallelScan parallel_scan;
  const HeapView view;

  bool is_compacting = false;      // In steps. Cleaned cards then go to `changed_cards`.
  size_t bypassed_hole_bytes = 0;  // See Fragmentation.
  size_t footprint_after_major = 0;
};

}  // namespace tenure::internal

#endif  // TENURE_COLLECTOR_SPACES_H_
