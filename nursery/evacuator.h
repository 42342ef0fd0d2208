// A minor collection's trace: copies the young objects that the roots and the dirty cards reach.
//
// Copies go to two places, each with its own scan pointer: the empty survivor half, and the free
// runs of old space. Visiting a slot twice is harmless, since only from-space is evacuated.
#ifndef TENURE_NURSERY_EVACUATOR_H_
#define TENURE_NURSERY_EVACUATOR_H_

#include <cstddef>
#include <span>

#include "absl/functional/function_ref.h"
#include "barrier/card_table.h"
#include "barrier/native_stores.h"
#include "barrier/slot_log.h"
#include "core/encoding.h"
#include "core/type_table.h"
#include "nursery/look_ahead.h"
#include "nursery/nursery.h"
#include "nursery/parallel_scan.h"
#include "nursery/promoter.h"
#include "nursery/to_space.h"
#include "oldgen/large_space.h"
#include "oldgen/old_space.h"
#include "platform/address.h"
#include "tenure/tracer.h"
#include "weak/late_trace.h"
#include "weak/weak_edges.h"

namespace tenure::internal {

struct EvacuationCounts {
  size_t kept_young_bytes = 0;
  size_t promoted_bytes = 0;
  size_t aged_bytes = 0;  // Of those promoted, the ones that had already survived once.
  size_t cards = 0;
  size_t roots = 0;
  size_t native_slots = 0;  // Reported by old objects.
};

// Who holds a slot, which decides what else a visit has to do.
enum class Holder { kYoung, kOld, kOnCard, kNativeOfOld };

// Serves one collection. Afterwards from-space holds forwarding addresses, until Nursery::Flip.
class Evacuator final : public LateTrace {
 public:
  // When `ages`, objects from eden stay young while they fit in to-space. All others are promoted.
  Evacuator(const TypeTable& types, const Encoding& encoding, Nursery& nursery, OldSpace& old,
            LargeSpace& large, CardTable& cards, NativeStores& native_stores, WeakEdges& weak,
            Promoter::Queue queue, bool ages);

  // The fields of the objects that stay pinned are roots too.
  void ScanRoots(absl::FunctionRef<void(Tracer&)> roots);
  // Evacuates what the roots reach, and then lets nothing else stay young.
  void KeepOnlyRootsYoung();
  // For the next three, `on_cleaned` is shown the cards that they deal with.
  using OnCleaned = absl::FunctionRef<void(std::span<const Range>)>;
  void ScanLog(SlotLog& log, OnCleaned on_cleaned);
  // Evacuates all that those and the cards reach.
  void ScanCards(OnCleaned on_cleaned);
  // The same, with `helpers` that have been prepared.
  void ScanCards(OnCleaned on_cleaned, ParallelScan& helpers);

  void Keep(Word* slot, SlotKind kind, Address owner) override;
  void Drain() override;
  size_t traced_bytes() const override {
    return to_space_.copied_bytes() + promoter_.promoted_bytes() + counts_.promoted_bytes +
           reached_large_bytes_;
  }
  Range from_space() const override { return nursery_.from_space(); }
  void Remember(Address owner) override { cards_.Dirty(owner); }

  // What it has traced, and the cards.
  size_t work_bytes() const { return traced_bytes() + counts_.cards * kCardBytes; }
  EvacuationCounts Finish();

  // For Forward: room for the copy of the object at `reference`.
  Address Allocate(Address reference, size_t bytes);
  const Shape* inner_shapes() const { return types_.inner_shapes(); }
  // For Family.
  Address TryCopy(Address reference);

 private:
  // When `kLate`, it also wakes ephemerons.
  template <Holder kHolder, bool kLate>
  class Visitor;

  template <Holder kHolder>
  Address ScanFast(Address scan, Address stop);
  template <Holder kHolder, bool kLate>
  void Scan(Address scan, const Address& free);
  template <bool kLate>
  void ScanCopies();
  void ScanCopiesWith(ParallelScan& helpers, std::span<Word*> slots);
  void TraceOwner(Object owner);
  void ReachLarge(Address reference);

  const TypeTable& types_;
  const Encoding& encoding_;
  Nursery& nursery_;
  OldSpace& old_;
  LargeSpace& large_;
  CardTable& cards_;
  NativeStores& native_stores_;
  WeakEdges& weak_;
  Promoter promoter_;
  LookAhead look_ahead_;
  // Ranges of references.
  const Range young_;
  const Range relevant_;  // With the young large objects.
  const Range from_space_;
  const Range aged_;
  const Range fresh_;  // The rest of from-space.
  Address last_forwarded_ = 0;
  LargePrefix* unscanned_large_ = nullptr;
  size_t reached_large_bytes_ = 0;
  ToSpace to_space_;
  Address scan_;
  EvacuationCounts counts_;
};

}  // namespace tenure::internal

#endif  // TENURE_NURSERY_EVACUATOR_H_
