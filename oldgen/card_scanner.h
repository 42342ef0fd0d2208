// Resolving dirty cards to the slots on them.
#ifndef TENURE_OLDGEN_CARD_SCANNER_H_
#define TENURE_OLDGEN_CARD_SCANNER_H_

#include <algorithm>

#include "core/address.h"
#include "core/object.h"
#include "core/slots.h"
#include "core/type_table.h"
#include "oldgen/large_space.h"
#include "oldgen/old_space.h"

namespace tenure::internal {

// Serves one collection. For `Visitor`, see core/slots.h.
template <class Visitor>
class CardScanner {
 public:
  CardScanner(const TypeTable& types, OldSpace& old, const LargeSpace& large, Visitor& visitor)
      : types_(types), old_(old), large_(large), visitor_(visitor) {}

  // Ranges come in address order. A dirty card anywhere on an object runs its trace callback.
  void operator()(Range dirty) {
    if (old_.extent().Contains(dirty.begin)) {
      old_.ForEachObjectIn(dirty, [&](Object object) {
        if (object.small_bytes() <= kWholeObjectBytes) {
          VisitObject(types_, object, visitor_);
        } else {
          Enter(object);
          VisitPart(types_, object, dirty, visitor_);
        }
      });
    } else {
      ScanLarge(dirty);
    }
  }

 private:
  // Up to this size it is cheaper to visit every slot than to work out which are on the card.
  static constexpr size_t kWholeObjectBytes = 2 * kCardBytes;

  void Enter(Object object) {
    if (object == current_) return;
    current_ = object;
    const TypeSpec& spec = types_.spec(object.type());
    if (spec.trace != nullptr) visitor_.Custom(object, spec);
  }

  void ScanLarge(Range dirty) {
    for (Address begin = dirty.begin; begin < dirty.end();) {
      if (!current_pages_.Contains(begin)) {
        const LargePrefix* prefix = large_.extent().Contains(begin) ? large_.Find(begin) : nullptr;
        if (prefix == nullptr) return;
        current_pages_ = large_.PagesOf(*prefix);
        Enter(prefix->object());
      }
      const Address end = std::min(dirty.end(), current_pages_.end());
      VisitPart(types_, current_, Range::Between(begin, end), visitor_);
      begin = end;
    }
  }

  const TypeTable& types_;
  OldSpace& old_;
  const LargeSpace& large_;
  Visitor& visitor_;
  Object current_ = Object::StartingAt(0);
  Range current_pages_;  // Of the last large object.
};

}  // namespace tenure::internal

#endif  // TENURE_OLDGEN_CARD_SCANNER_H_
