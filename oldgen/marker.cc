#include "oldgen/marker.h"

namespace tenure::internal {

Marker::Marker(const TypeTable& types, const Encoding& encoding, OldSpace& old, LargeSpace& large,
               Address table, Range stack)
    : types_(types),
      encoding_(encoding),
      old_(old),
      large_(large),
      marks_(old.marks()),
      stack_(At<Address>(stack.begin)),
      stack_end_(At<Address>(stack.end())),
      top_(stack_),
      next_overflowed_(At<uint32_t>(table)) {}

void Marker::Begin() {
  old_references_ = ReferencesInto(old_.extent());
  large_extent_ = large_.extent();
  marks_ = old_.marks();
  small_bytes_ = 0;
  large_bytes_ = 0;
}

bool Marker::Step(size_t budget_bytes) { return Step(*this, budget_bytes); }

void Marker::End() {
  old_.FinishMarking(small_bytes_);
  large_.Sweep();
}

bool Marker::IsLive(Address reference) const {
  const Object object = Object::FromReference(reference);
  if (old_references_.Contains(reference)) return old_.IsMarked(object);
  return !large_extent_.Contains(reference) || LargePrefix::Of(object)->marked;
}

void Marker::GreyLarge(Object object) {
  LargePrefix* prefix = LargePrefix::Of(object);
  if (prefix->marked) return;
  prefix->marked = true;
  prefix->scanned_bytes = 0;
  prefix->next_grey = grey_large_;
  grey_large_ = prefix;
  large_bytes_ += object.bytes();
}

void Marker::NoteOverflow(Object object) {
  // Its one bit already covers it, so the rescan will not count it.
  if (object.small_bytes() == kWordBytes) small_bytes_ += kWordBytes;
  const uint32_t block = (object.reference() - old_references_.begin) / kBlockBytes;
  if (next_overflowed_[block] != 0) return;
  next_overflowed_[block] = first_overflowed_ != 0 ? first_overflowed_ : block + 1;
  first_overflowed_ = block + 1;
}

Range Marker::TakeOverflowedBlock() {
  const uint32_t block = first_overflowed_ - 1;
  first_overflowed_ = next_overflowed_[block] == block + 1 ? 0 : next_overflowed_[block];
  next_overflowed_[block] = 0;
  return {old_.extent().begin + block * kBlockBytes, kBlockBytes};
}

}  // namespace tenure::internal
