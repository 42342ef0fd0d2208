#include "marking/mod_union_table.h"

#include "core/slots.h"
#include "oldgen/card_scanner.h"

namespace tenure::internal {

// Most of what it sees is marked already, and would only crowd the marker's stack.
class ModUnionTable::Visitor {
 public:
  explicit Visitor(ModUnionTable& mod_union)
      : marker_(mod_union.marker_), encoding_(mod_union.encoding_) {}

  // The marker will read an unmarked holder afresh, if it ever reaches it.
  bool Wants(Object holder) const { return marker_.IsLive(holder.reference()); }
  bool MayWant(Word word) const { return marker_.MayBeUnmarked(word & encoding_.address_mask()); }

  void Pointer(const Word* slot) { Reach(*slot); }
  void Tagged(const Word* slot) { Reach(encoding_.Decode(*slot, SlotKind::kTagged)); }
  void Custom(Object object, const TypeSpec& spec) { marker_.Custom(object, spec); }

 private:
  void Reach(Address reference) {
    if (!marker_.IsLive(reference)) marker_.Grey(reference);
  }

  Marker& marker_;
  const Encoding& encoding_;
};

void ModUnionTable::AddCards(std::span<const Range> batch) {
  if (!is_open_) return;
  LargeProgress last;
  for (const Range cards : batch) {
    if (MayBeScanned(cards, last)) dirty_.Add(cards);
  }
}

// Most stores are into objects that the marker has yet to read, and this is cheaper than finding
// out from each. One of which only the first word is marked is among those.
bool ModUnionTable::MayBeScanned(Range cards, LargeProgress& last) const {
  if (old_.extent().Contains(cards.begin)) {
    const size_t end = old_.BitOf(cards.end());
    return old_.marks().FindSet(old_.BitOf(cards.begin), end) != end;
  }
  if (!last.memory.Contains(cards.begin)) {
    const LargePrefix* prefix =
        large_.extent().Contains(cards.begin) ? large_.Find(cards.begin) : nullptr;
    if (prefix == nullptr) return true;
    const Object object = prefix->object();
    last.memory = LargeSpace::MemoryOf(*prefix);
    last.scanned_end = types_.spec(object.type()).trace != nullptr
                           ? last.memory.end()
                           : object.reference() + prefix->scanned_bytes;
  }
  return cards.begin < last.scanned_end || cards.end() > last.memory.end();
}

void ModUnionTable::Scan(size_t budget_bytes) {
  Visitor visitor(*this);
  CardScanner scanner(types_, old_, large_, visitor);
  dirty_.TakeSome(budget_bytes, [&](std::span<const Range> batch) { scanner.Scan(batch); });
}

}  // namespace tenure::internal
