#include "nursery/parallel_scan.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <utility>

#include "core/slots.h"
#include "nursery/card_slots.h"
#include "nursery/cheney.h"
#include "nursery/copy.h"
#include "nursery/family.h"
#include "platform/fatal.h"
#include "platform/threads.h"

namespace tenure::internal {

class ParallelScan::Worker {
 public:
  Worker(ParallelScan& shared, size_t thread)
      : shared_(shared),
        thread_(thread),
        encoding_(shared.encoding_),
        inner_shapes_(shared.types_.inner_shapes()),
        young_(ReferencesInto(shared.nursery_.region())),
        relevant_(YoungReferences(shared.nursery_, shared.large_)),
        from_space_(ReferencesInto(shared.nursery_.from_space())),
        aged_(ReferencesInto(shared.nursery_.survivors().used())) {}

  void Run() {
    do {
      VisitListed(std::exchange(slots_, {}));
      for (Range unscanned; !(unscanned = TakeOwn()).empty();) {
        if (shared_.is_wanted_.load(std::memory_order_relaxed)) unscanned = Share(unscanned);
        young_.Contains(unscanned.begin + kWordBytes) ? Scan<false>(unscanned)
                                                      : Scan<true>(unscanned);
      }
    } while (TakeShared());
    for (const SizeClass size_class : {kTinyClass, kMediumClass, kBigClass}) Retire(size_class);
    const std::lock_guard lock(shared_.mutex_);
    shared_.to_space_->LeaveUnused(Range::Between(buffers_[kYoung].free, buffers_[kYoung].limit));
    shared_.counts_.promoted_bytes += counts_.promoted_bytes;
    shared_.counts_.aged_bytes += counts_.aged_bytes;
    shared_.counts_.has_left_slots |= counts_.has_left_slots;
  }

  // For Family.
  [[gnu::always_inline]] Address TryCopy(Address reference) {
    Word header = Object::FromReference(reference).shared_header();
    return Object::CanBeCopied(header) ? TryCopy(reference, header) : 0;
  }

 private:
  static constexpr size_t kYoung = kSizeClasses;
  static constexpr size_t kQueueLength = 256;
  // Less than this is scanned sooner than it reaches another core.
  static constexpr size_t kLeastSharedBytes = 512;
  // A dozen small objects, whose children are as many misses as a core can wait for at once.
  static constexpr size_t kPrefetchedBytes = 48 * kWordBytes;

  struct Buffer {
    Address begin = 0;
    Address scan = 0;
    Address free = 0;
    Address limit = 0;
  };

  template <bool kIsOld>
  struct Visitor {
    [[gnu::always_inline]] void Pointer(Word* slot) {
      if (const Address reference = LoadSlot(slot); self.relevant_.Contains(reference))
        StoreSlot(*slot, Reach(slot, reference));
    }
    [[gnu::always_inline]] void Tagged(Word* slot) {
      const Word word = LoadSlot(slot);
      const Address reference = word & self.encoding_.address_mask();
      if (!self.relevant_.Contains(reference) || !self.encoding_.IsReference(word)) return;
      StoreSlot(*slot, self.encoding_.Redirect(word, Reach(slot, reference)));
    }
    void Custom(Object /*object*/, const TypeSpec& /*spec*/) { self.Bail(); }

    [[gnu::always_inline]] Address Reach(const Word* slot, Address reference) {
      const bool is_from_space = self.from_space_.Contains(reference) || self.IsStray(reference);
      const Address moved = is_from_space ? self.Forward(reference) : reference;
      if (kIsOld && self.young_.Contains(moved) &&
          (moved != reference || !is_from_space || !Object::FromReference(moved).is_cemented())) {
        self.shared_.card_table_.Dirty(AddressOf(slot));
      }
      return moved;
    }

    Worker& self;
  };

  [[gnu::noinline]] void VisitListed(std::span<Word*> slots) {
    for (const Word* slot : slots) PrefetchToL2(AddressOf(slot));
    PrefetchTargets(slots);
    for (Word*& slot : slots) {
      const Word word = LoadSlot(slot);
      const Address moved = CopyFamily(word & encoding_.address_mask());
      if (moved == 0) {
        counts_.has_left_slots = true;
        continue;
      }
      StoreSlot(*slot, encoding_.Redirect(word, moved));
      if (young_.Contains(moved)) shared_.card_table_.Dirty(AddressOf(slot));
      slot = nullptr;
    }
  }

  // For an object that cannot be copied: it has been already, or it is pinned.
  static Address ForwardingOr(Word header, Address if_pinned) {
    return (header & kHeaderTag) == 0 ? header : if_pinned;
  }

  // Returns where the object is now, or 0 if it does not move.
  [[gnu::always_inline]] Address CopyFamily(Address reference) {
    if (!from_space_.Contains(reference)) return 0;
    Word header = Object::FromReference(reference).shared_header();
    if (!Object::CanBeCopied(header)) return ForwardingOr(header, 0);
    // No other thread may be given these copies while their slots are being written.
    if (entered_ - left_ + kFamilySize > kQueueLength) GiveQueued(kQueueLength / 2);
    const Address copy = TryCopy(reference, header);
    if (copy == 0) return header;
    Family(encoding_, from_space_, *this).CopyRest(shared_.types_.shapes(), copy);
    return copy;
  }

  template <bool kIsOld>
  [[gnu::noinline]] void Scan(Range unscanned) {
    Visitor<kIsOld> visitor{*this};
    const Address end = unscanned.end();
    Address prefetched = unscanned.begin;
    CheneyScan(shared_.types_, unscanned.begin, end, visitor, [&](Address scan) {
      if (scan + kPrefetchedBytes / 2 > prefetched) {
        prefetched =
            PrefetchChildren(std::max(scan, prefetched), std::min(scan + kPrefetchedBytes, end));
      }
      return holder_ = scan;
    });
  }

  // Eden is in another core's cache, and a compare-and-swap waits for its line.
  [[gnu::always_inline]] Address PrefetchChildren(Address word, Address end) const {
    for (; word < end; word += kWordBytes) {
      const Address child = LoadSlot(At(word)) & kAddressBits;
      const Address is_child = 0 - Address{from_space_.Contains(child)};
      Prefetch(word + ((child - kWordBytes - word) & is_child));
    }
    return word;
  }

  // Whether it was pinned in to-space. It may be a large object instead.
  [[gnu::noinline]] bool IsStray(Address reference) {
    if (shared_.large_.IsYoung(reference)) Bail();
    return shared_.nursery_.IsFromSpace(reference);
  }

  void Bail() {
    if (std::exchange(last_bailed_, holder_) == holder_) return;
    const std::lock_guard lock(shared_.mutex_);
    RequireMemory(shared_.bailed_.Push(holder_));
  }

  [[gnu::always_inline]] Address Forward(Address reference) {
    Word header = Object::FromReference(reference).shared_header();
    if (!Object::CanBeCopied(header)) return ForwardingOr(header, reference);
    const Address copy = TryCopy(reference, header);
    return copy != 0 ? copy : header;
  }

  // If another thread wins, it returns 0, and `header` is the forwarding address.
  [[gnu::always_inline]] Address TryCopy(Address reference, Word& header) {
    const Object original = Object::FromReference(reference);
    const size_t bytes = header & kHeaderSizeMask;
    const bool is_aged = aged_.Contains(reference);
    Buffer* buffer = &buffers_[kYoung];
    if (is_aged ||
        (buffer->free + bytes > buffer->limit && !(has_to_space_ && RefillYoung(bytes)))) {
      buffer = &buffers_[SizeClassOf(bytes)];
      if (buffer->free + bytes > buffer->limit) RefillOld(SizeClassOf(bytes), bytes);
    }
    const Object copy = Object::StartingAt(buffer->free);
    *At(copy.start()) = header;
    CopyPayload(copy.reference(), reference, bytes - kWordBytes);
    if (!original.TryForwardTo(copy, header)) [[unlikely]] {
      return 0;
    }
    FollowInnerPointers(inner_shapes_, copy, reference);
    buffer->free += bytes;
    counts_.aged_bytes += is_aged ? bytes : 0;
    return copy.reference();
  }

  [[gnu::noinline]] bool RefillYoung(size_t bytes) {
    Buffer& buffer = buffers_[kYoung];
    Range room;
    {
      const std::lock_guard lock(shared_.mutex_);
      shared_.to_space_->LeaveUnused(Range::Between(buffer.free, buffer.limit));
      room = shared_.to_space_->TakeRoom(bytes);
    }
    Replace(buffer, room);
    return has_to_space_ = !room.empty();
  }

  void Retire(SizeClass size_class) {
    const Buffer& buffer = buffers_[size_class];
    shared_.old_.Fill(CursorOf(thread_, size_class), Range::Between(buffer.begin, buffer.free));
    counts_.promoted_bytes += buffer.free - buffer.begin;
  }

  [[gnu::noinline]] void RefillOld(SizeClass size_class, size_t bytes) {
    Retire(size_class);
    Range run = shared_.old_.ClaimInBlock(CursorOf(thread_, size_class), bytes);
    if (run.empty()) {
      const std::lock_guard lock(shared_.mutex_);
      run = shared_.old_.Claim(CursorOf(thread_, size_class), bytes, OldSpace::Source::kAny);
    }
    if (run.empty()) Fatal("internal error: the promotion reserve ran out");
    Replace(buffers_[size_class], OldSpace::Shorten(run, bytes));
  }

  void Replace(Buffer& buffer, Range room) {
    if (buffer.scan != buffer.free) {
      if (entered_ - left_ == kQueueLength) GiveQueued(kQueueLength / 2);
      queue_[entered_++ % kQueueLength] = Range::Between(buffer.scan, buffer.free);
    }
    buffer = {room.begin, room.begin, room.begin, room.end()};
  }

  Range TakeOwn() {
    if (entered_ != left_) return queue_[left_++ % kQueueLength];
    for (Buffer& buffer : buffers_) {
      if (buffer.scan != buffer.free)
        return Range::Between(std::exchange(buffer.scan, buffer.free), buffer.free);
    }
    return {};
  }

  void GiveQueued(size_t count) {
    const std::lock_guard lock(shared_.mutex_);
    while (count-- != 0) shared_.Add(queue_[left_++ % kQueueLength]);
    shared_.is_wanted_ = false;
  }

  // Returns what this thread keeps of `next`.
  Range Share(Range next) {
    if (entered_ != left_) {
      GiveQueued((entered_ - left_ + 1) / 2);
      return next;
    }
    if (next.bytes < kLeastSharedBytes) return next;
    Address middle = next.begin;
    while (middle < next.begin + next.bytes / 2)
      middle += GapBytesAt(middle) + Object::StartingAt(middle).small_bytes();
    if (middle == next.end()) return next;
    queue_[entered_++ % kQueueLength] = Range::Between(middle, next.end());
    GiveQueued(1);
    return Range::Between(next.begin, middle);
  }

  // Waits for some, unless every thread has run dry.
  bool TakeShared() {
    while (!shared_.is_over_) {
      {
        const std::lock_guard lock(shared_.mutex_);
        ScratchArray<Range>& unscanned = shared_.unscanned_;
        std::span<Word*>& slots = shared_.slots_;
        const bool has_work = !unscanned.empty() || !slots.empty();
        if (has_work != is_busy_) has_work ? ++shared_.busy_ : --shared_.busy_;
        is_busy_ = has_work;
        for (size_t count = std::min((unscanned.size() + 1) / 2, kQueueLength / 8); count != 0;
             --count) {
          queue_[entered_++ % kQueueLength] = unscanned.Pop();
        }
        slots_ = slots.first(std::min(slots.size(), CardSlots::kBatchSlots));
        slots = slots.subspan(slots_.size());
        if (has_work) return true;
        (shared_.busy_ == 0 ? shared_.is_over_ : shared_.is_wanted_) = true;
      }
      while (!SpinUntil([&] { return !shared_.is_wanted_ || shared_.is_over_; })) continue;
    }
    return false;
  }

  ParallelScan& shared_;
  const size_t thread_;
  const Encoding& encoding_;
  const Shape* const inner_shapes_;
  // Ranges of references.
  const Range young_;
  const Range relevant_;
  const Range from_space_;
  const Range aged_;

  std::array<Buffer, kYoung + 1> buffers_;
  std::span<Word*> slots_;
  bool has_to_space_ = true;
  bool is_busy_ = false;
  Address holder_ = 0;  // The start of the copy that is being scanned.
  Address last_bailed_ = 0;
  Counts counts_;
  size_t entered_ = 0;
  size_t left_ = 0;
  std::array<Range, kQueueLength> queue_;
};

// The lists are mostly untouched addresses. Each cursor may end in a new block.
bool ParallelScan::Prepare() {
  const size_t most_objects = nursery_.used_bytes() / kWordBytes;
  return unscanned_.Reserve(most_objects) && bailed_.Reserve(most_objects) &&
         cards_.Prepare(YoungReferences(nursery_, large_)) &&
         old_.EnsureFree(OldSpace::ReserveBlocksFor(nursery_.used_bytes()) +
                         (threads_ - 1) * kSizeClasses);
}

void ParallelScan::Release() {
  unscanned_.Clear();
  bailed_.Clear();
  cards_.Release();
}

void ParallelScan::Add(Range unscanned) {
  if (!unscanned.empty()) RequireMemory(unscanned_.Push(unscanned));
}

void ParallelScan::Help(void* context) {
  auto& self = *static_cast<ParallelScan*>(context);
  Worker(self, ++self.joined_).Run();
}

ParallelScan::Counts ParallelScan::Run(ToSpace& to_space, std::span<Word*> slots) {
  if (unscanned_.empty() && slots.empty()) return {};
  slots_ = slots;
  to_space_ = &to_space;
  joined_ = 0;
  is_over_ = is_wanted_ = false;
  const bool has_helpers = job_.Offer(threads_ - 1);
  while (has_helpers && team_.helpers_go_first && !SpinUntil([&] { return joined_ != 0; }))
    continue;
  Worker(*this, 0).Run();
  job_.Join();
  old_.CountFilled(counts_.promoted_bytes);
  return std::exchange(counts_, {});
}

}  // namespace tenure::internal
