// Resolving dirty cards to the slots on them.
#ifndef TENURE_OLDGEN_CARD_SCANNER_H_
#define TENURE_OLDGEN_CARD_SCANNER_H_

#include <algorithm>
#include <span>

#include "barrier/card_table.h"
#include "core/object.h"
#include "core/slots.h"
#include "core/type_table.h"
#include "oldgen/large_space.h"
#include "oldgen/old_space.h"
#include "platform/address.h"

namespace tenure::internal {

// Up to this size it is cheaper to visit every slot than to work out which are on the card.
inline constexpr size_t kWholeObjectBytes = 2 * kCardBytes;

// Serves one pause. For `Visitor`, see core/slots.h; it also has `Wants(holder)` and
// `MayWant(word)`. It may have `Card(words, kind)`, for a card that is all slots.
template <class Visitor>
class CardScanner {
 public:
  CardScanner(const TypeTable& types, const OldSpace& old, const LargeSpace& large,
              Visitor& visitor)
      : types_(types), old_(old), large_(large), visitor_(visitor) {}

  // A dirty card anywhere on an object runs its trace callback: once, if ranges are in address
  // order.
  void Scan(std::span<const Range> batch) {
    for (size_t i = 0, prefetched = 0; i < batch.size(); ++i) {
      if (i % kBurstRanges == 0) {
        for (; prefetched < std::min(i + 2 * kBurstRanges, batch.size()); ++prefetched)
          PrefetchFor(batch[prefetched]);
      }
      const Range dirty = batch[i];
      if (array_.Contains(dirty.begin) && dirty.end() <= array_.end()) {
        ScanArray(dirty);
      } else if (old_.extent().Contains(dirty.begin)) {
        ScanOld(dirty);
      } else {
        ScanLarge(dirty);
      }
    }
  }

 private:
  // Each burst of prefetches has the time of the last one's scan to land in.
  static constexpr size_t kBurstRanges = 16;

  [[gnu::always_inline]] void PrefetchFor(Range dirty) const {
    Prefetch(dirty.begin);
    if (old_.extent().Contains(dirty.begin)) old_.PrefetchAround(dirty.begin);
  }

  void Enter(Object object) {
    if (object == current_) return;
    current_ = object;
    const TypeSpec& spec = types_.spec(object.type());
    if (spec.trace != nullptr) visitor_.Custom(object, spec);
  }

  // Finding the objects on a card can take a long walk, and during a cycle most cards turn out to
  // hold nothing of use. A native slot's card is the one with its owner's header.
  // What it reads in a hole is ignored.
  __attribute__((no_sanitize("address"))) bool MayMatter(Range dirty) const {
    for (Address address = dirty.begin; address < dirty.end(); address += kWordBytes) {
      if (visitor_.MayWant(*At(address)) && old_.IsUsed(address)) return true;
    }
    if (!types_.has_trace_callbacks()) return false;
    for (Address address = dirty.begin; address < dirty.end(); address += kWordBytes) {
      if (!old_.IsUsed(address)) continue;
      const Word word = *At(address);
      const Shape& shape = types_.shapes()[static_cast<TypeId>(word >> kHeaderTypeShift)];
      if ((word & kHeaderTag) != 0 && shape.form == Shape::Form::kGeneral) return true;
    }
    return false;
  }

  void ScanOld(Range dirty) {
    if (!MayMatter(dirty)) return;
    old_.ForEachObjectIn(dirty, [&](Object object) {
      if (!visitor_.Wants(object)) return;
      if (object.small_bytes() <= kWholeObjectBytes) {
        VisitObject(types_, object, visitor_);
      } else {
        Enter(object);
        VisitPart(types_, object, dirty, visitor_);
      }
    });
  }

  void EnterLarge(const LargePrefix& prefix) {
    const Object object = prefix.object();
    current_memory_ = LargeSpace::MemoryOf(prefix);
    array_ = {};
    if (!visitor_.Wants(object)) return;
    Enter(object);
    const Shape& shape = types_.shapes()[object.type()];
    array_kind_ = shape.array_kind();
    array_ = shape.has_array() ? Range::Between(AddressOf(object.payload() + shape.array_word),
                                                object.start() + object.bytes())
                               : Range{};
  }

  [[gnu::always_inline]] void ScanArray(Range dirty) {
    if constexpr (requires { &Visitor::Card; }) {
      for (Address card = dirty.begin; card < dirty.end(); card += kCardBytes)
        visitor_.Card(At(card), array_kind_);
    } else {
      VisitSlots(At(dirty.begin), At(dirty.end()), array_kind_, visitor_);
    }
  }

  void ScanLarge(Range dirty) {
    for (Address begin = dirty.begin; begin < dirty.end();) {
      if (!current_memory_.Contains(begin)) {
        const LargePrefix* prefix = large_.extent().Contains(begin) ? large_.Find(begin) : nullptr;
        if (prefix == nullptr) {
          begin += kCardBytes;
          continue;
        }
        EnterLarge(*prefix);
      }
      const Address end = std::min(dirty.end(), current_memory_.end());
      const Object object = At<LargePrefix>(current_memory_.begin)->object();
      if (visitor_.Wants(object)) VisitPart(types_, object, Range::Between(begin, end), visitor_);
      begin = end;
    }
  }

  const TypeTable& types_;
  const OldSpace& old_;
  const LargeSpace& large_;
  Visitor& visitor_;
  Object current_ = Object::StartingAt(0);
  Range current_memory_;  // Of the last large object.
  Range array_;           // Its trailing array, if that is all slots.
  SlotKind array_kind_ = SlotKind::kPointer;
};

}  // namespace tenure::internal

#endif  // TENURE_OLDGEN_CARD_SCANNER_H_
