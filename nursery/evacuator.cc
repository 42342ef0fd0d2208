#include "nursery/evacuator.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/slots.h"
#include "oldgen/card_scanner.h"

namespace tenure::internal {
namespace {

// Moves from both ends, which may overlap, copy any size up to twice theirs without a loop.
template <size_t kBytes>
[[gnu::always_inline]] inline void CopyEnds(Address to, Address from, size_t bytes) {
  std::memcpy(At(to), At(from), kBytes);
  std::memcpy(At(to + bytes - kBytes), At(from + bytes - kBytes), kBytes);
}

[[gnu::always_inline]] inline void CopyObject(Address to, Address from, size_t bytes) {
  if (bytes - 16 <= 16) [[likely]] {
    CopyEnds<16>(to, from, bytes);
  } else if (bytes - 32 <= 32) {
    CopyEnds<32>(to, from, bytes);
  } else {
    std::memcpy(At(to), At(from), bytes);
  }
}

}  // namespace

// The new address of a from-space object, which is copied the first time it is reached.
[[gnu::always_inline]] inline Address Evacuator::Forward(Address reference) {
  const Object object = Object::FromReference(reference);
  if (object.is_forwarded()) return object.forwarded_reference();

  const size_t bytes = object.small_bytes();
  Address start = free_;
  if (aged_.Contains(reference)) {
    counts_.aged_bytes += bytes;
    start = promoter_.Allocate(SizeClassOf(bytes), bytes);
  } else if (start + bytes > limit_) {
    start = promoter_.Allocate(SizeClassOf(bytes), bytes);
  } else {
    free_ = start + bytes;
  }
  CopyObject(start, object.start(), bytes);
  const Object copy = Object::StartingAt(start);
  object.ForwardTo(copy);
  return copy.reference();
}

template <Holder kHolder, bool kLate>
class Evacuator::Visitor {
 public:
  explicit Visitor(Evacuator& evacuator, Address owner = 0) : self_(evacuator), owner_(owner) {}

  [[gnu::always_inline]] void Pointer(Word* slot) {
    Address reference = *slot;
    if constexpr (kLate) self_.weak_.NoteReached(reference);
    if (self_.from_space_.Contains(reference)) *slot = reference = self_.Forward(reference);
    Visited(slot, reference);
  }

  // The address only filters. The tag decides, since a double can look like a young address.
  [[gnu::always_inline]] void Tagged(Word* slot) {
    const Word word = *slot;
    Address reference = word & self_.encoding_.address_mask();
    if (kHolder != Holder::kSemispace && !self_.young_.Contains(reference)) return;
    if (!self_.encoding_.IsReference(word)) return;
    if constexpr (kLate) self_.weak_.NoteReached(reference);
    if (self_.from_space_.Contains(reference)) {
      reference = self_.Forward(reference);
      *slot = self_.encoding_.Redirect(word, reference);
    }
    Visited(slot, reference);
  }

  void Custom(Object object, const TypeSpec& spec) {
    if constexpr (kHolder == Holder::kOld) {
      Visitor<Holder::kNativeOfOld, kLate> native(self_, object.start());
      RunTraceCallback(object, spec, native);
    } else {
      RunTraceCallback(object, spec, *this);
    }
  }

  void Weak(const WeakEdge& edge) {
    const Address key = self_.encoding_.Decode(*static_cast<Word*>(edge.key.slot), edge.key.kind);
    const bool may_die = kHolder == Holder::kSemispace || self_.from_space_.Contains(key);
    if (!may_die || !self_.weak_.Add(edge, owner_)) VisitAsStrong(edge, *this);
  }

 private:
  [[gnu::always_inline]] void Visited(Word* slot, Address reference) {
    if constexpr (kHolder == Holder::kSemispace) {
      self_.marker_->Grey(reference);
    } else if constexpr (kHolder != Holder::kYoung) {
      // The target stays young, so the next collection must find this slot again.
      if (self_.young_.Contains(reference)) {
        self_.cards_.Dirty(kHolder == Holder::kOld ? AddressOf(slot) : owner_);
      }
    }
  }

  Evacuator& self_;
  Address owner_;
};

template <class V>
[[gnu::noinline]] void Evacuator::Scan(Range copies, V& visitor) {
  // By the time the scan reaches a copy, its children are on their way into the cache.
  constexpr size_t kLookAheadBytes = 48 * kWordBytes;
  Address ahead = copies.begin + kLookAheadBytes;
  for (Address scan = copies.begin; scan < copies.end();) {
    const Object object = Object::StartingAt(scan);
    scan += object.small_bytes();
    for (; ahead < std::min(scan + kLookAheadBytes, copies.end()); ahead += kWordBytes) {
      const Address child = *At(ahead) & encoding_.address_mask();
      __builtin_prefetch(At(from_space_.Contains(child) ? child - kWordBytes : ahead), 1);
    }
    VisitObject(types_, object, visitor);
  }
}

// Returns whether there was anything to scan.
template <class V>
bool Evacuator::ScanToSpace(V& visitor) {
  const Address before = scan_;
  while (scan_ != free_) Scan(Range::Between(std::exchange(scan_, free_), free_), visitor);
  return scan_ != before;
}

template <bool kLate>
void Evacuator::DrainMinor() {
  Visitor<Holder::kYoung, kLate> young(*this);
  Visitor<Holder::kOld, kLate> old(*this);
  while (true) {
    ScanToSpace(young);
    const Range promoted = promoter_.TakeUnscanned();
    if (promoted.empty()) break;
    Scan(promoted, old);
  }
  // The card scan sees only retired runs. If it came to a card that a copy in an open run has just
  // dirtied, it would clean the card for good.
  promoter_.RetireRuns();
}

template <bool kLate>
void Evacuator::DrainSemispace() {
  Visitor<Holder::kSemispace, kLate> visitor(*this);
  do {
    marker_->Step(visitor, SIZE_MAX);
  } while (ScanToSpace(visitor));
}

Evacuator::Evacuator(const TypeTable& types, const Encoding& encoding, Nursery& nursery,
                     OldSpace& old, CardTable& cards, WeakEdges& weak, Promoter::Queue queue)
    : types_(types),
      encoding_(encoding),
      nursery_(nursery),
      old_(old),
      cards_(cards),
      weak_(weak),
      promoter_(old, queue),
      young_(ReferencesInto(nursery.region())),
      from_space_(ReferencesInto(nursery.from_space())),
      scan_(nursery.to_space().unused().begin),
      free_(scan_),
      limit_(nursery.to_space().unused().end()) {}

void Evacuator::Minor(Roots roots, const LargeSpace& large, bool ages) {
  aged_ = ReferencesInto(nursery_.survivors().used());
  if (!ages) limit_ = free_;

  Visitor<Holder::kYoung, false> root_visitor(*this);
  VisitorTracer tracer(root_visitor);
  roots(tracer);
  counts_.roots = tracer.slots_visited();

  Visitor<Holder::kOld, false> card_visitor(*this);
  counts_.cards = cards_.TakeDirty(CardScanner(types_, old_, large, card_visitor),
                                   [this] { DrainMinor<false>(); });
  DrainMinor<false>();
}

void Evacuator::Semispace(Roots roots, Marker& marker) {
  marker_ = &marker;
  Visitor<Holder::kSemispace, false> root_visitor(*this);
  VisitorTracer tracer(root_visitor);
  roots(tracer);
  counts_.roots = tracer.slots_visited();
  DrainSemispace<false>();
}

void Evacuator::Keep(Word* slot, SlotKind kind, Address owner) {
  const auto visit = [&](auto visitor) { VisitSlots(slot, slot + 1, kind, visitor); };
  if (marker_ != nullptr) {
    visit(Visitor<Holder::kSemispace, true>(*this));
  } else if (owner != 0) {
    visit(Visitor<Holder::kNativeOfOld, true>(*this, owner));
  } else {
    visit(Visitor<Holder::kYoung, true>(*this));
  }
}

void Evacuator::Drain() { marker_ != nullptr ? DrainSemispace<true>() : DrainMinor<true>(); }

EvacuationCounts Evacuator::Finish() {
  nursery_.to_space().FillTo(free_);
  counts_.kept_young_bytes = nursery_.to_space().used().bytes;
  counts_.promoted_bytes = promoter_.promoted_bytes();
  return counts_;
}

}  // namespace tenure::internal
