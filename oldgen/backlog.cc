#include "oldgen/backlog.h"

#include <algorithm>

#include "core/slots.h"
#include "oldgen/card_scanner.h"

namespace tenure::internal {

// Most of what it sees is marked already, and would only crowd the marker's stack.
class Backlog::Visitor {
 public:
  explicit Visitor(Backlog& backlog) : marker_(backlog.marker_), encoding_(backlog.encoding_) {}

  // The marker will read an unmarked holder afresh, if it ever reaches it.
  bool Wants(Object holder) const { return marker_.IsLive(holder.reference()); }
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

void Backlog::Close() {
  is_open_ = false;

  dirty_.Clear();
}

void Backlog::AddCards(std::span<const Range> batch) {
  if (!is_open_) return;
  for (const Range cards : batch) {
    if (dirty_.Push(cards)) continue;
    unlisted_ = unlisted_.empty() ? cards
                                  : Range::Between(std::min(unlisted_.begin, cards.begin),
                                                   std::max(unlisted_.end(), cards.end()));
  }
}

void Backlog::Scan(size_t budget_bytes) {
  // A card by itself costs a cache miss or two.
  constexpr size_t kRangeCostBytes = 2 * kCardBytes;
  Visitor visitor(*this);
  CardScanner scanner(types_, old_, large_, cards_.filter(), visitor);
  if (dirty_.empty()) {
    const Range part{unlisted_.begin, std::min(unlisted_.bytes, kCardBytes * kCardGroup)};
    for (Address card = part.begin; card < part.end(); card += kCardBytes) {
      const Range one[] = {{card, kCardBytes}};
      scanner.Scan(one);
    }
    unlisted_ = Range::Between(part.end(), unlisted_.end());
    return;
  }
  size_t first = dirty_.size();
  while (budget_bytes != 0 && first != 0) {
    const Range cards = dirty_[--first];
    __builtin_prefetch(At(cards.begin));
    budget_bytes = Excess(budget_bytes, cards.bytes + kRangeCostBytes);
  }
  scanner.Scan({dirty_.begin() + first, dirty_.end()});
  static_cast<void>(dirty_.Resize(first));
}

}  // namespace tenure::internal
