#include "nursery/evacuator.h"

#include <cstddef>
#include <span>
#include <utility>

#include "core/callback.h"
#include "core/slots.h"
#include "nursery/card_slots.h"
#include "nursery/cheney.h"
#include "nursery/family.h"
#include "nursery/fast_scan.h"
#include "nursery/logged_slots.h"
#include "oldgen/card_scanner.h"
#include "platform/dcheck.h"

namespace tenure::internal {

[[gnu::always_inline]] inline Address Evacuator::Allocate(Address reference, size_t bytes) {
  last_forwarded_ = reference;
  if (aged_.Contains(reference)) {
    counts_.aged_bytes += bytes;
  } else if (to_space_.MakeRoom(bytes)) {
    return to_space_.Take(bytes);
  }
  return promoter_.Allocate(SizeClassOf(bytes), bytes);
}

void Evacuator::ReachLarge(Address reference) {
  LargePrefix* const prefix = LargePrefix::Of(Object::FromReference(reference));
  prefix->is_young = false;
  reached_large_bytes_ += prefix->object().bytes();
  prefix->next_grey = std::exchange(unscanned_large_, prefix);
}

[[gnu::always_inline]] inline Address Evacuator::TryCopy(Address reference) {
  return Object::FromReference(reference).can_be_copied() ? Forward(reference, *this) : 0;
}

template <Holder kHolder, bool kLate>
class Evacuator::Visitor {
 public:
  explicit Visitor(Evacuator& evacuator, Address owner = 0) : self_(evacuator), owner_(owner) {}

  [[gnu::always_inline]] void Pointer(Word* slot) {
    const Address reference = *slot;
    if (self_.relevant_.Contains(reference)) *slot = Reach(slot, reference);
  }

  // The address only filters. The tag decides, since a double can look like a young address.
  [[gnu::always_inline]] void Tagged(Word* slot) {
    const Word word = *slot;
    const Address reference = word & self_.encoding_.address_mask();
    if (!self_.relevant_.Contains(reference) || !self_.encoding_.IsReference(word)) return;
    *slot = self_.encoding_.Redirect(word, Reach(slot, reference));
  }

  // For a slot that CardSlots has listed.
  [[gnu::always_inline]] void Listed(Word* slot) {
    const Word word = *slot;
    *slot = self_.encoding_.Redirect(word, Reach(slot, word & self_.encoding_.address_mask()));
  }

  void Custom(Object object, const TypeSpec& spec) {
    if constexpr (kIsInOld) {
      Visitor<Holder::kNativeOfOld, kLate> native(self_, object.start());
      const size_t slots = RunTraceCallback(object, spec, native);
      self_.counts_.native_slots += slots;
      // Its card stays dirty, so all of them will be visited again.
      if (native.pinned_target() != 0)
        self_.nursery_.pinned().Charge(native.pinned_target(), slots);
      if (self_.native_stores_.is_indexing()) self_.native_stores_.Index(object, spec);
    } else {
      RunTraceCallback(object, spec, *this);
    }
  }

  void Weak(const WeakEdge& edge) {
    const Address key = self_.encoding_.Decode(WordOf(edge.key), edge.key.kind);
    const Object target = Object::FromReference(key);
    const bool may_die = self_.nursery_.IsFromSpace(key)
                             ? target.is_forwarded() || !target.is_pinned()
                             : self_.large_.IsYoung(key);
    if (!may_die || !self_.weak_.TryAdd(edge, owner_)) VisitAsStrong(edge, *this);
  }

  Address pinned_target() const { return pinned_target_; }

 private:
  static constexpr bool kIsInOld = kHolder == Holder::kOld || kHolder == Holder::kOnCard;

  // Returns where the target is now.
  [[gnu::always_inline]] Address Reach(Word* slot, Address reference) {
    if constexpr (kLate) self_.weak_.NoteReached(reference);
    Address moved = reference;
    if (self_.from_space_.Contains(reference) || self_.nursery_.IsFromSpace(reference)) {
      const bool leads =
          kHolder == Holder::kOnCard && Object::FromReference(reference).can_be_copied();
      moved = Forward(reference, self_);
      if (leads)
        Family(self_.encoding_, self_.from_space_, self_).CopyRest(self_.types_.shapes(), moved);
    } else if (self_.large_.IsYoung(reference)) {
      self_.ReachLarge(reference);
    }
    if (kHolder == Holder::kYoung || !self_.young_.Contains(moved)) return moved;
    if (const Object target = Object::FromReference(reference);
        moved == reference && target.is_pinned()) {
      if (target.is_cemented()) return moved;
      self_.nursery_.pinned().Charge(pinned_target_ = reference, 1);
    }
    // While the target stays young, the next collection must find an old slot again.
    self_.cards_.Dirty(kIsInOld ? AddressOf(slot) : owner_);
    return moved;
  }

  Evacuator& self_;
  Address owner_;
  Address pinned_target_ = 0;
};

// A young holder's children mostly stay young, and a promoted one's are mostly promoted.
template <Holder kHolder>
[[gnu::always_inline]] inline Address Evacuator::ScanFast(Address scan, Address stop) {
  if constexpr (kHolder == Holder::kOld) {
    const bool is_to_space_full = to_space_.end() - to_space_.free() < 2 * kWordBytes;
    const bool takes_fresh = is_to_space_full && !aged_.Contains(last_forwarded_);
    const Range room = promoter_.room(kTinyClass);
    FastScan<false> fast(encoding_, inner_shapes(), takes_fresh ? fresh_ : aged_, young_, relevant_,
                         room);
    scan = fast.Scan(types_.shapes(), scan, stop);
    promoter_.Allocate(kTinyClass, fast.free() - room.begin);
    if (!takes_fresh) counts_.aged_bytes += fast.free() - room.begin;
  } else {
    FastScan<true> fast(encoding_, inner_shapes(), fresh_, young_, relevant_, to_space_.room());
    scan = fast.Scan(types_.shapes(), scan, stop);
    to_space_.Take(fast.free() - to_space_.free());
  }
  return scan;
}

template <Holder kHolder, bool kLate>
[[gnu::noinline]] void Evacuator::Scan(Address scan, const Address& free) {
  Visitor<kHolder, kLate> visitor(*this);
  CheneyScan(types_, scan, free, visitor, [&](Address from) {
    if constexpr (kLate) return from;  // The shortcut would wake no ephemeron.
    if (!look_ahead_.is_on())
      return ScanFast<kHolder>(from, kHolder == Holder::kOld ? free : to_space_.end());
    return look_ahead_.Lead(from, free,
                            [&](Address at, Address stop) { return ScanFast<kHolder>(at, stop); });
  });
}

template <bool kLate>
void Evacuator::ScanCopies() {
  while (true) {
    if (scan_ != to_space_.free()) Scan<Holder::kYoung, kLate>(scan_, to_space_.free());
    scan_ = to_space_.free();
    const Range promoted = promoter_.TakeUnscanned();
    if (!promoted.empty()) {
      Scan<Holder::kOld, kLate>(promoted.begin, promoted.end());
    } else if (unscanned_large_ != nullptr) {
      Visitor<Holder::kOld, kLate> visitor(*this);
      VisitAnyObject(types_, std::exchange(unscanned_large_, unscanned_large_->next_grey)->object(),
                     visitor);
    } else {
      break;
    }
  }
  // The card scan sees only retired runs. If it came to a card that a copy in an open run has just
  // dirtied, it would clean the card for good.
  promoter_.RetireRuns();
}

Evacuator::Evacuator(const TypeTable& types, const Encoding& encoding, Nursery& nursery,
                     OldSpace& old, LargeSpace& large, CardTable& cards,
                     NativeStores& native_stores, WeakEdges& weak, Promoter::Queue queue, bool ages)
    : types_(types),
      encoding_(encoding),
      nursery_(nursery),
      old_(old),
      large_(large),
      cards_(cards),
      native_stores_(native_stores),
      weak_(weak),
      promoter_(old, queue),
      look_ahead_(nursery),
      young_(ReferencesInto(nursery.region())),
      relevant_(YoungReferences(nursery, large)),
      from_space_(ReferencesInto(nursery.from_space())),
      aged_(ReferencesInto(nursery.survivors().used())),
      fresh_(ReferencesInto(nursery.eden().used())),
      to_space_(nursery.to_space(), ages),
      scan_(to_space_.free()) {
  TENURE_DCHECK(nursery.to_space().used().empty());
  TENURE_DCHECK(weak.empty());
}

void Evacuator::ScanRoots(absl::FunctionRef<void(Tracer&)> roots) {
  Visitor<Holder::kYoung, false> visitor(*this);
  VisitorTracer tracer(visitor);
  roots(tracer);
  counts_.roots = tracer.slots_visited();
  nursery_.pinned().ForEachStaying([&](Object object) { VisitObject(types_, object, visitor); });
}

void Evacuator::KeepOnlyRootsYoung() {
  ScanCopies<false>();
  to_space_.Close();
}

// An entry stays while its slot holds a young object.
void Evacuator::ScanLog(SlotLog& log, OnCleaned on_cleaned) {
  Visitor<Holder::kYoung, false> visitor(*this);
  log.Sift([&](std::span<SlotLog::Entry> entries) {
    const Object owner = Object::StartingAt(entries.front().owner);
    for (SlotLog::Entry& entry : entries) entry.owner = 0;
    const TypeSpec& spec = types_.spec(owner.type());
    if (spec.trace == nullptr || cards_.IsDirty(owner.start()) || large_.IsYoung(owner.reference()))
      return;
    LoggedSlotFinder finder(entries, [&](SlotLog::Entry& entry, SlotKind kind) {
      VisitSlots(At(entry.slot), At(entry.slot) + 1, kind, visitor);
      if (nursery_.IsYoung(encoding_.Decode(*At(entry.slot), kind))) entry.owner = owner.start();
      ++counts_.roots;
    });
    CallTrace(spec.trace, owner.payload(), finder, spec.trace_context);
    if (finder.has_weak()) cards_.Dirty(owner.start());
    const Range card{RoundDown(owner.start(), kCardBytes), kCardBytes};
    on_cleaned({&card, 1});
  });
}

void Evacuator::ScanCards(OnCleaned on_cleaned) {
  const auto on_slots = [&](std::span<Word*> slots) {
    Visitor<Holder::kOnCard, false> visitor(*this);
    PrefetchTargets(slots);
    for (Word* slot : slots) visitor.Listed(slot);
  };
  const auto on_owner = [&](Object owner) { TraceOwner(owner); };
  CardSlots finder(encoding_, large_, relevant_, on_slots, on_owner);
  CardScanner scanner(types_, old_, large_, finder);
  counts_.cards = cards_.TakeDirty([&](std::span<const Range> batch) {
    on_cleaned(batch);
    scanner.Scan(batch);
    ScanCopies<false>();  // While the copies are still in the cache.
  });
  finder.Flush();
  ScanCopies<false>();
}

void Evacuator::TraceOwner(Object owner) {
  Visitor<Holder::kOnCard, false>(*this).Custom(owner, types_.spec(owner.type()));
}

void Evacuator::ScanCards(OnCleaned on_cleaned, ParallelScan& helpers) {
  Address last_owner = 0;  // Its cards may be in several rounds.
  const auto end_round = [&] {
    const ParallelCards::Found found = helpers.cards().Finish();
    for (const Address owner : found.owners) {
      if (std::exchange(last_owner, owner) != owner) TraceOwner(Object::StartingAt(owner));
    }
    ScanCopiesWith(helpers, found.slots);
    ScanCopies<false>();
  };
  counts_.cards = cards_.TakeDirty([&](std::span<const Range> batch) {
    on_cleaned(batch);
    for (const Range cards : batch) {
      if (!helpers.cards().Add(cards)) end_round();
    }
  });
  end_round();
}

void Evacuator::ScanCopiesWith(ParallelScan& helpers, std::span<Word*> slots) {
  helpers.Add(Range::Between(scan_, to_space_.free()));
  for (Range promoted; !(promoted = promoter_.TakeUnscanned()).empty();) helpers.Add(promoted);
  promoter_.RetireRuns();
  const ParallelScan::Counts counts = helpers.Run(to_space_, slots);
  scan_ = to_space_.free();
  counts_.promoted_bytes += counts.promoted_bytes;
  counts_.aged_bytes += counts.aged_bytes;
  Visitor<Holder::kOnCard, false> on_card(*this);
  for (Word* slot : slots.first(counts.has_left_slots ? slots.size() : 0)) {
    if (slot != nullptr) on_card.Listed(slot);
  }
  Visitor<Holder::kYoung, false> young(*this);
  Visitor<Holder::kOld, false> old(*this);
  while (!helpers.bailed().empty()) {
    const Object copy = Object::StartingAt(helpers.bailed().Pop());
    young_.Contains(copy.reference()) ? VisitObject(types_, copy, young)
                                      : VisitObject(types_, copy, old);
  }
}

void Evacuator::Keep(Word* slot, SlotKind kind, Address owner) {
  const auto visit = [&](auto visitor) { VisitSlots(slot, slot + 1, kind, visitor); };
  if (owner != 0) {
    visit(Visitor<Holder::kNativeOfOld, true>(*this, owner));
  } else {
    visit(Visitor<Holder::kYoung, true>(*this));
  }
}

void Evacuator::Drain() { ScanCopies<true>(); }

EvacuationCounts Evacuator::Finish() {
  TENURE_DCHECK(scan_ == to_space_.free() && scan_ <= to_space_.end());
  to_space_.Finish();
  counts_.kept_young_bytes = to_space_.copied_bytes();
  counts_.promoted_bytes += promoter_.promoted_bytes();
  return counts_;
}

}  // namespace tenure::internal
