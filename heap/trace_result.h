// Answers "dead, or moved where?" between the end of tracing and the reuse of memory.
#ifndef TENURE_HEAP_TRACE_RESULT_H_
#define TENURE_HEAP_TRACE_RESULT_H_

#include "core/address.h"
#include "core/object.h"
#include "heap/spaces.h"
#include "tenure/tracer.h"

namespace tenure::internal {

class TraceResult final : public Liveness {
 public:
  TraceResult(const Spaces& spaces, bool has_marked)
      : spaces_(spaces),
        from_space_(ReferencesInto(spaces.nursery.from_space())),
        has_marked_(has_marked) {}

  bool is_minor() const override { return !has_marked_; }

 private:
  bool UpdateSlot(void* slot, SlotKind kind) const override {
    Word& word = *static_cast<Word*>(slot);
    const Address reference = spaces_.encoding.Decode(word, kind);
    if (!from_space_.Contains(reference)) return !has_marked_ || spaces_.marker.IsLive(reference);
    const Object object = Object::FromReference(reference);
    if (!object.is_forwarded()) return false;
    word += object.forwarded_reference() - reference;  // Any tag stays as it is.
    return true;
  }

  bool IsSlotYoung(const void* slot, SlotKind kind) const override {
    const Address reference = spaces_.encoding.Decode(*static_cast<const Word*>(slot), kind);
    return spaces_.mode == Mode::kGenerational &&
           ReferencesInto(spaces_.nursery.region()).Contains(reference);
  }

  const Spaces& spaces_;
  const Range from_space_;
  const bool has_marked_;
};

}  // namespace tenure::internal

#endif  // TENURE_HEAP_TRACE_RESULT_H_
