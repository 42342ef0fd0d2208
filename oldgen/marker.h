// Marks the non-moving objects that are reachable. It can stop after any amount of work and resume.
//
// A small object is grey when the mark bit of its header is set, and black when its other words'
// are too. Grey ones wait on a stack of fixed size. When that is full, the object's block is noted
// instead and searched later. Large objects wait on a list of their own and are scanned in chunks.
#ifndef TENURE_OLDGEN_MARKER_H_
#define TENURE_OLDGEN_MARKER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/address.h"
#include "core/bitmap.h"
#include "core/encoding.h"
#include "core/object.h"
#include "core/slots.h"
#include "core/type_table.h"
#include "oldgen/large_space.h"
#include "oldgen/old_space.h"

namespace tenure::internal {

class Marker {
 public:
  static size_t TableBytes(size_t range_bytes) {
    return range_bytes / kBlockBytes * sizeof(uint32_t);
  }

  // `table` is TableBytes of zeroes. `stack` has room for at least one word.
  Marker(const TypeTable& types, const Encoding& encoding, OldSpace& old, LargeSpace& large,
         Address table, Range stack);

  void Begin();

  // Marks until nothing is grey, and returns true, or until about `budget_bytes` are scanned.
  bool Step(size_t budget_bytes = SIZE_MAX);
  // The same, with slots going to `visitor`, which passes non-moving references on to Grey.
  template <class Visitor>
  bool Step(Visitor& visitor, size_t budget_bytes);

  // Frees what was not marked.
  void End();

  size_t marked_bytes() const { return small_bytes_ + large_bytes_; }
  // True too for a reference to anything but a non-moving object.
  bool IsLive(Address reference) const;

  // Ignores a reference to anything but a non-moving object.
  [[gnu::always_inline]] void Grey(Address reference) {
    const size_t offset = reference - old_references_.begin;
    if (offset < old_references_.bytes) [[likely]] {
      if (marks_.Test(offset / kWordBytes)) return;
      marks_.Set(offset / kWordBytes);
      if (top_ == stack_end_) [[unlikely]] {
        return NoteOverflow(Object::FromReference(reference));
      }
      *top_++ = reference;
    } else if (large_extent_.Contains(reference)) {
      GreyLarge(Object::FromReference(reference));
    }
  }

  // The marker is its own visitor.
  void Pointer(const Word* slot) { Grey(*slot); }
  void Tagged(const Word* slot) { Grey(encoding_.Decode(*slot, SlotKind::kTagged)); }
  void Custom(Object object, const TypeSpec& spec) { RunTraceCallback(object, spec, *this); }

 private:
  static constexpr size_t kChunkBytes = 4 * kKiB;
  static constexpr size_t kPrefetchDistance = 8;

  template <class Visitor>
  void DrainStack(Visitor& visitor, size_t stop_at_bytes);
  template <class Visitor>
  size_t ScanLargeChunk(Visitor& visitor);
  template <class Visitor>
  void RescanOverflowedBlock(Visitor& visitor);
  template <class Visitor>
  [[gnu::always_inline]] void Blacken(Object object, Visitor& visitor) {
    const size_t bytes = object.small_bytes();
    const size_t bit = (object.reference() - old_references_.begin) / kWordBytes;
    marks_.SetRange(bit, bit + bytes / kWordBytes);
    small_bytes_ += bytes;
    VisitObject(types_, object, visitor);
  }

  void GreyLarge(Object object);
  void NoteOverflow(Object object);
  Range TakeOverflowedBlock();

  const TypeTable& types_;
  const Encoding& encoding_;
  OldSpace& old_;
  LargeSpace& large_;
  Range old_references_;
  Range large_extent_;
  Bitmap marks_;
  Address* const stack_;
  Address* const stack_end_;
  Address* top_;
  LargePrefix* grey_large_ = nullptr;
  // A list through the table. Each entry is 1 + the next block; the last names itself.
  uint32_t* next_overflowed_;
  uint32_t first_overflowed_ = 0;
  size_t small_bytes_ = 0;
  size_t large_bytes_ = 0;
};

template <class Visitor>
bool Marker::Step(Visitor& visitor, size_t budget_bytes) {
  while (budget_bytes > 0) {
    const size_t before = small_bytes_;
    size_t work = 0;
    if (top_ != stack_) {
      DrainStack(visitor, before + std::min(budget_bytes, SIZE_MAX - before));
    } else if (grey_large_ != nullptr) {
      work = ScanLargeChunk(visitor);
    } else if (first_overflowed_ != 0) {
      RescanOverflowedBlock(visitor);
      work = kBlockBytes;
    } else {
      return true;
    }
    budget_bytes -= std::min(budget_bytes, work + small_bytes_ - before);
  }
  return false;
}

// Objects pass from the stack through a short queue, which gives their prefetches time to land.
template <class Visitor>
void Marker::DrainStack(Visitor& visitor, size_t stop_at_bytes) {
  Address queue[kPrefetchDistance];
  size_t entered = 0;
  size_t left = 0;
  while (true) {
    while (top_ != stack_ && entered - left < kPrefetchDistance && small_bytes_ < stop_at_bytes) {
      const Address reference = *--top_;
      __builtin_prefetch(At(reference - kWordBytes));
      queue[entered++ % kPrefetchDistance] = reference;
    }
    if (entered == left) return;
    Blacken(Object::FromReference(queue[left++ % kPrefetchDistance]), visitor);
  }
}

template <class Visitor>
size_t Marker::ScanLargeChunk(Visitor& visitor) {
  LargePrefix* prefix = grey_large_;
  const Object object = prefix->object();
  const TypeSpec& spec = types_.spec(object.type());
  const Range chunk{object.reference() + prefix->scanned_bytes, kChunkBytes};
  const bool is_first = prefix->scanned_bytes == 0;
  prefix->scanned_bytes += kChunkBytes;
  if (prefix->scanned_bytes >= (spec.element_fields.empty() ? spec.fixed_bytes : object.bytes())) {
    grey_large_ = prefix->next_grey;
  }
  if (is_first && spec.trace != nullptr) visitor.Custom(object, spec);
  VisitPart(types_, object, chunk, visitor);
  return kChunkBytes;
}

// The stack is empty before each object, so every grey object found is one that overflowed.
template <class Visitor>
void Marker::RescanOverflowedBlock(Visitor& visitor) {
  old_.ForEachObjectIn(TakeOverflowedBlock(), [&](Object object) {
    const size_t bit = old_.BitOf(object.start());
    if (!marks_.Test(bit)) return;
    if (object.small_bytes() == kWordBytes) {
      VisitObject(types_, object, visitor);  // Its grey and black look alike.
    } else if (!marks_.Test(bit + 1)) {
      Blacken(object, visitor);
    }
    DrainStack(visitor, SIZE_MAX);
  });
}

}  // namespace tenure::internal

#endif  // TENURE_OLDGEN_MARKER_H_
