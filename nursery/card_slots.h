// Lists the slots on dirty cards that may need a minor collection's work. It changes nothing.
//
// Such slots lead all over eden. With many at hand, their targets' cache misses can overlap.
#ifndef TENURE_NURSERY_CARD_SLOTS_H_
#define TENURE_NURSERY_CARD_SLOTS_H_

#include <cstddef>
#include <span>
#include <utility>

#include "absl/functional/function_ref.h"
#include "barrier/card_table.h"
#include "core/encoding.h"
#include "core/object.h"
#include "core/slots.h"
#include "core/type_table.h"
#include "nursery/nursery.h"
#include "oldgen/large_space.h"
#include "platform/address.h"

namespace tenure::internal {

// Takes in the nursery and the young large objects. A reference outside it needs no work.
inline Range YoungReferences(const Nursery& nursery, const LargeSpace& large) {
  return Hull(ReferencesInto(nursery.region()), large.young_references());
}

// A visitor for CardScanner. Each slot that it lists holds a reference, so its kind is not kept:
// the address mask decodes both kinds.
class CardSlots {
 public:
  // Enough for their targets' misses to overlap, and few enough to stay in L1.
  static constexpr size_t kBatchSlots = 128;

  using OnSlots = absl::FunctionRef<void(std::span<Word*>)>;
  using OnOwner = absl::FunctionRef<void(Object)>;  // For one with a trace callback.

  // For `relevant`, see YoungReferences.
  CardSlots(const Encoding& encoding, const LargeSpace& large, Range relevant, OnSlots on_slots,
            OnOwner on_owner)
      : encoding_(encoding),
        large_(large),
        relevant_(relevant),
        on_slots_(on_slots),
        on_owner_(on_owner) {}

  void Flush() {
    if (end_ != slots_) on_slots_({slots_, std::exchange(end_, slots_)});
  }

  // A young large object is scanned whole, if it is reached.
  bool Wants(Object holder) const { return !large_.IsYoung(holder.reference()); }
  bool MayWant(Word word) const { return relevant_.Contains(word & encoding_.address_mask()); }

  // Which slots are young is unpredictable, so these have no branch on it.
  [[gnu::always_inline]] void Pointer(Word* slot) {
    const bool is_wanted = relevant_.Contains(*slot);
    Word** const end = end_;
    *end = slot;
    Advance(end + (is_wanted ? 1 : 0));
  }
  [[gnu::always_inline]] void Card(Word* card, SlotKind kind) {
    const Range relevant = relevant_;
    if (kind == SlotKind::kTagged) return VisitSlots(card, card + kCardWords, kind, *this);
    Word** end = end_;
#pragma GCC unroll 8
    for (size_t i = 0; i < kCardWords; ++i) {
      *end = card + i;
      end += relevant.Contains(card[i]) ? 1 : 0;
    }
    Advance(end);
  }
  [[gnu::always_inline]] void Tagged(Word* slot) {
    if (!MayWant(*slot) || !encoding_.IsReference(*slot)) return;
    *end_ = slot;
    Advance(end_ + 1);
  }
  void Custom(Object owner, const TypeSpec& /*spec*/) { on_owner_(owner); }

 private:
  static constexpr size_t kCardWords = kCardBytes / kWordBytes;

  [[gnu::always_inline]] void Advance(Word** end) {
    end_ = end;
    if (end >= slots_ + kBatchSlots) [[unlikely]] {
      Flush();
    }
  }

  const Encoding& encoding_;
  const LargeSpace& large_;
  const Range relevant_;
  const OnSlots on_slots_;
  const OnOwner on_owner_;
  Word* slots_[kBatchSlots + kCardWords];
  Word** end_ = slots_;
};

// Two threads may visit one slot: it may be listed twice, or be in a copy that shares a dirty card.
// They then store the same word.
inline Word LoadSlot(const Word* slot) { return __atomic_load_n(slot, __ATOMIC_RELAXED); }
inline void StoreSlot(Word& slot, Word word) { __atomic_store_n(&slot, word, __ATOMIC_RELAXED); }

// In one burst, since a prefetch holds the processor up until its address is translated. It takes
// the first 32 bytes of each, which may be in two lines.
inline void PrefetchTargets(std::span<Word* const> slots) {
  for (const Word* slot : slots) {
    const Address reference = LoadSlot(slot) & kAddressBits;
    PrefetchToL2(reference - kWordBytes);
    PrefetchToL2(reference + 2 * kWordBytes);
  }
}

}  // namespace tenure::internal

#endif  // TENURE_NURSERY_CARD_SLOTS_H_
