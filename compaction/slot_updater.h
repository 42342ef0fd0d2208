// A visitor (see core/slots.h) for the slots that point into blocks which are set aside. It
// follows a target that has moved, and can remember the card of a slot whose target has yet to.
#ifndef TENURE_COMPACTION_SLOT_UPDATER_H_
#define TENURE_COMPACTION_SLOT_UPDATER_H_

#include <cstddef>

#include "compaction/remembered_set.h"
#include "core/encoding.h"
#include "core/object.h"
#include "core/slots.h"
#include "oldgen/old_space.h"

namespace tenure::internal {

class SlotUpdater {
 public:
  // `remembered` may be null.
  SlotUpdater(const Encoding& encoding, const OldSpace& old, RememberedSet* remembered)
      : encoding_(encoding), old_(old), remembered_(remembered) {}

  static bool Wants(Object /*holder*/) { return true; }
  bool MayWant(Word word) const { return IsSetAside(word & encoding_.address_mask()); }

  [[gnu::always_inline]] void Pointer(Word* slot) { Visit(slot, *slot); }
  [[gnu::always_inline]] void Tagged(Word* slot) {
    Visit(slot, encoding_.Decode(*slot, SlotKind::kTagged));
  }
  void Custom(Object object, const TypeSpec& spec) {
    owner_ = object.start();
    RunTraceCallback(object, spec, *this);
    owner_ = 0;
  }
  // Those to dead objects have been cleared.
  void Weak(const WeakEdge& edge) { VisitAsStrong(edge, *this); }

 private:
  bool IsSetAside(Address reference) const {
    return old_.IsSetAside(Object::FromReference(reference).start());
  }

  // It writes only what changes, so a forked child copies no more of its parent than it must.
  [[gnu::always_inline]] void Visit(Word* slot, Address reference) {
    const Object target = Object::FromReference(reference);
    const BlockState state = old_.StateAt(target.start());
    if (state == BlockState::kEvacuated) {
      // Any tag stays as it is.
      if (target.is_forwarded()) *slot += target.forwarded_reference() - reference;
    } else if (state == BlockState::kSetAside && remembered_ != nullptr) {
      remembered_->Add(old_.BlockOf(target.start()), owner_ != 0 ? owner_ : AddressOf(slot));
    }
  }

  const Encoding& encoding_;
  const OldSpace& old_;
  RememberedSet* const remembered_;
  Address owner_ = 0;  // Of the slots that a trace callback is reporting.
};

}  // namespace tenure::internal

#endif  // TENURE_COMPACTION_SLOT_UPDATER_H_
