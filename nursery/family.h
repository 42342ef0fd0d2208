// An entry of an old table is mostly used together with its key and its parts, which the Cheney
// scan would put far from it. So an object that a card leads to is copied together with its first
// few descendants: its family. The scan still visits them all.
#ifndef TENURE_NURSERY_FAMILY_H_
#define TENURE_NURSERY_FAMILY_H_

#include <cstddef>

#include "core/encoding.h"
#include "core/object.h"
#include "core/slots.h"
#include "core/type_table.h"
#include "platform/address.h"

namespace tenure::internal {

// A few cache lines. More gain nothing.
inline constexpr size_t kFamilySize = 8;

// `Copier` has `TryCopy(reference)`, which gives 0 unless this very call has made the copy.
template <class Copier>
class Family {
 public:
  Family(const Encoding& encoding, Range from_space, Copier& copier)
      : encoding_(encoding), from_space_(from_space), copier_(copier) {}

  [[gnu::noinline]] void CopyRest(const Shape* shapes, Address first_copy) {
    copies_[0] = first_copy;
    for (size_t i = 0; i < count_ && count_ < kFamilySize; ++i) {
      const Object copy = Object::FromReference(copies_[i]);
      VisitShape(shapes[copy.type()], copy, *this);
    }
  }

  [[gnu::always_inline]] void Pointer(Word* slot) {
    if (const Address copy = Copy(*slot); copy != 0) *slot = copy;
  }
  [[gnu::always_inline]] void Tagged(Word* slot) {
    if (const Address copy = Copy(encoding_.Decode(*slot, SlotKind::kTagged)); copy != 0)
      *slot = encoding_.Redirect(*slot, copy);
  }

 private:
  [[gnu::always_inline]] Address Copy(Address reference) {
    if (!from_space_.Contains(reference) || count_ == kFamilySize) return 0;
    const Address copy = copier_.TryCopy(reference);
    if (copy != 0) copies_[count_++] = copy;
    return copy;
  }

  const Encoding& encoding_;
  const Range from_space_;
  Copier& copier_;
  size_t count_ = 1;
  Address copies_[kFamilySize];
};

}  // namespace tenure::internal

#endif  // TENURE_NURSERY_FAMILY_H_
