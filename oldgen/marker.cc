#include "oldgen/marker.h"

#include <utility>

namespace tenure::internal {

// The marker's inner loop. It keeps its state in registers, so it is only ever inlined.
//
// Objects that were allocated or copied together tend to be linked, and a depth-first walk of those
// runs along memory with predictable branches. Only a jump to somewhere else goes through a short
// queue, which gives its prefetch time to land.
class Marker::Drainer {
 public:
  explicit Drainer(Marker& marker)
      : marker_(marker), old_(marker.old_references_), top_(marker.top_) {}

  [[gnu::always_inline]] void Run(size_t budget_bytes) {
    const Shape* const shapes = marker_.types_.shapes();
    Word* const marks = marker_.marks_.words();
    size_t bytes = 0;
    Address queue[kQueueLength] = {};
    size_t entered = 0;
    size_t left = 0;
    Address last = 0;
    while (true) {
      Address reference = 0;
      if (top_ != marker_.stack_ && bytes < budget_bytes) [[likely]] {
        reference = *--top_;
        if (!IsNear(last, reference)) {
          __builtin_prefetch(At(reference - kWordBytes));
          __builtin_prefetch(marks + (reference - old_.begin) / (kWordBytes * 64), 1);
          Address& entry = queue[entered++ % kQueueLength];
          std::swap(entry, reference);
          if (entered - left <= kQueueLength) continue;
          ++left;
        }
      } else if (entered != left) {
        reference = queue[left++ % kQueueLength];
      } else {
        break;
      }

      const size_t bit = (reference - old_.begin) / kWordBytes;
      Word* const word = marks + bit / 64;
      if ((*word >> bit % 64 & 1) != 0) continue;
      Stream(std::exchange(last, reference), reference);
      const Object object = Object::FromReference(reference);
      const Shape& shape = shapes[object.type()];
      const size_t words = object.small_bytes() / kWordBytes;
      bytes += object.small_bytes();
      if (words < 64) [[likely]] {
        const Word mask = (Word{1} << words) - 1;
        word[0] |= mask << bit % 64;
        word[1] |= mask >> 1 >> (63 - bit % 64);
      } else {
        Bitmap(marks).SetRange(bit, bit + words);
      }
      if (!VisitShape(shape, object, *this)) [[unlikely]] {
        marker_.top_ = top_;
        VisitAnyObject(marker_.types_, object, marker_);
        top_ = marker_.top_;
      }
    }
    marker_.top_ = top_;
    marker_.small_bytes_ += bytes;
  }

  [[gnu::always_inline]] void Pointer(const Word* slot) { marker_.Push(*slot, old_, top_); }
  [[gnu::always_inline]] void Tagged(const Word* slot) {
    marker_.Push(marker_.encoding_.Decode(*slot, SlotKind::kTagged), old_, top_);
  }

 private:
  // Prefetches ahead of a walk along memory, in whichever direction it goes.
  [[gnu::always_inline]] void Stream(Address last, Address reference) {
    if (!IsNear(last, reference)) {
      steps_along_ = 0;
      return;
    }
    const Address step = reference > last ? kCacheLineBytes : 0 - kCacheLineBytes;
    __builtin_prefetch(At(reference + step * kStreamLines));
    if (++steps_along_ == 2) [[unlikely]] {
      for (size_t line = 1; line < kStreamLines; ++line)
        __builtin_prefetch(At(reference + step * line));
    }
  }
  static bool IsNear(Address a, Address b) { return a - b + kNearBytes <= 2 * kNearBytes; }

  static constexpr size_t kStreamLines = 24;
  static constexpr size_t kQueueLength = 16;
  static constexpr size_t kNearBytes = kKiB;

  Marker& marker_;
  const Range old_;
  Address* top_;
  size_t steps_along_ = 0;
};

void Marker::DrainStack(Marker& /*visitor*/, size_t stop_at_bytes) {
  Drainer(*this).Run(stop_at_bytes - small_bytes_);
}

Marker::Marker(const TypeTable& types, const Encoding& encoding, OldSpace& old, LargeSpace& large,
               WeakEdges& weak, Address table, Range stack)
    : types_(types),
      encoding_(encoding),
      old_(old),
      large_(large),
      weak_(weak),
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
  if (old_.IsMarked(object)) return;
  marks_.Set(old_.BitOf(object.start()));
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
