// The marker's inner loop.
//
// Objects that were allocated or copied together tend to be linked, and a depth-first walk of those
// runs along memory with predictable branches. Only a jump to somewhere else goes through a short
// queue, which gives its prefetch time to land.
#ifndef TENURE_OLDGEN_DRAINER_H_
#define TENURE_OLDGEN_DRAINER_H_

#include <cstddef>
#include <utility>

#include "core/address.h"
#include "core/encoding.h"
#include "core/object.h"
#include "core/slots.h"
#include "core/type_table.h"

namespace tenure::internal {

// It keeps its state in registers, so it is only ever inlined. `Worker` is a visitor that owns the
// stack. `Marks` reads headers and sets bits, alone or beside other threads.
template <class Worker, class Marks>
class Drainer {
 public:
  Drainer(Worker& worker, Marks& marks)
      : worker_(worker), marks_(marks), old_(worker.old_references_), top_(worker.top_) {}

  // Returns the bytes scanned.
  [[gnu::always_inline]] size_t Run(size_t budget_bytes) {
    const Shape* const shapes = worker_.types_.shapes();
    size_t bytes = 0;
    Address queue[kQueueLength] = {};
    size_t entered = 0;
    size_t left = 0;
    Address last = worker_.last_scanned_;
    while (bytes < budget_bytes) {
      Address reference = 0;
      if (top_ != worker_.stack_) [[likely]] {
        reference = *--top_;
        if (!IsNear(last, reference)) {
          __builtin_prefetch(At(reference - kWordBytes));
          marks_.Prefetch(BitOf(reference));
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

      if (marks_.Test(BitOf(reference))) continue;
      Stream(std::exchange(last, reference), reference);
      const Object object = Object::FromReference(reference);
      const Word header = Marks::HeaderOf(object);
      bytes += header & kHeaderSizeMask;
      marks_.Set(BitOf(reference), (header & kHeaderSizeMask) / kWordBytes);
      const Shape& shape = shapes[static_cast<TypeId>(header >> kHeaderTypeShift)];
      if (!VisitShape(shape, object, *this)) [[unlikely]] {
        worker_.top_ = top_;
        worker_.VisitGeneral(object);
        top_ = worker_.top_;
      }
    }
    // The next call then goes on exactly from here. Draining the queue would scatter the walk.
    while (entered != left) worker_.Push(queue[--entered % kQueueLength], old_, top_);
    worker_.last_scanned_ = last;
    worker_.top_ = top_;
    return bytes;
  }

  [[gnu::always_inline]] void Pointer(const Word* slot) { worker_.Push(*slot, old_, top_); }
  [[gnu::always_inline]] void Tagged(const Word* slot) {
    worker_.Push(worker_.encoding_.Decode(*slot, SlotKind::kTagged), old_, top_);
  }

 private:
  size_t BitOf(Address reference) const { return (reference - old_.begin) / kWordBytes; }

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

  Worker& worker_;
  Marks& marks_;
  const Range old_;
  Address* top_;
  size_t steps_along_ = 0;
};

}  // namespace tenure::internal

#endif  // TENURE_OLDGEN_DRAINER_H_
