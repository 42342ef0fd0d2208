// The out-of-line methods of Mutator that allocate, store and collect.
#include "tenure/mutator.h"

#include <algorithm>
#include <cstring>

#include "heap/heap_impl.h"

namespace tenure {

using internal::AddressOf;
using internal::HeapImpl;
using internal::kWordBytes;
using internal::MutatorImpl;
using internal::Word;

void* Mutator::AllocateSlow(TypeId type, size_t fixed_bytes, size_t length, void* staged) {
  return MutatorImpl::HeapOf(*this).allocator.Allocate(type, fixed_bytes, length, staged);
}

bool Mutator::Collect(Collection collection) {
  HeapImpl& heap = MutatorImpl::HeapOf(*this);
  heap.checker.ForbidCollecting("a collection");
  if (state_.no_collect_depth != 0) return false;
  heap.pauses.Begin();
  heap.allocator.RetireBuffer();
  if (collection == Collection::kMinor) {
    heap.collector.Minor(internal::Cause::kRequest);
  } else {
    heap.collector.Major(internal::Cause::kRequest);
  }
  heap.pauses.End(true);
  return true;
}

void Mutator::CopySlots(void* to, const void* from, size_t count, SlotKind kind) {
  for (size_t i = 0; state_.checking && i < count; ++i) {
    MutatorImpl::HeapOf(*this).checker.CheckValue(static_cast<const Word*>(from)[i], kind,
                                                  "a value being stored");
  }
  CopyWords(to, from, count);
}

void Mutator::CopyWords(void* to, const void* from, size_t count) {
  if (count == 0) return;
  HeapImpl& heap = MutatorImpl::HeapOf(*this);
  heap.checker.CheckDestination(AddressOf(to));
  std::memmove(to, from, count * kWordBytes);
  heap.spaces.cards.RecordWords({AddressOf(to), count * kWordBytes});
}

void Mutator::FillWords(void* to, size_t count, uint64_t word, SlotKind kind) {
  if (count == 0) return;
  HeapImpl& heap = MutatorImpl::HeapOf(*this);
  heap.checker.CheckDestination(AddressOf(to));
  heap.checker.CheckValue(word, kind, "the value being stored");
  std::fill_n(static_cast<Word*>(to), count, word);
  heap.spaces.cards.RecordWords({AddressOf(to), count * kWordBytes});
}

void Mutator::CheckedStore(void* slot, uint64_t word, SlotKind kind, const void* carded) {
  HeapImpl& heap = MutatorImpl::HeapOf(*this);
  heap.checker.CheckDestination(AddressOf(carded));
  heap.checker.CheckValue(word, kind, "the value being stored");
  *static_cast<Word*>(slot) = word;
  heap.spaces.cards.RecordStore(AddressOf(carded), word);
}

void Mutator::CheckedRetrace(const void* owner) {
  HeapImpl& heap = MutatorImpl::HeapOf(*this);
  const internal::Address start = internal::Object::FromReference(AddressOf(owner)).start();
  heap.checker.CheckDestination(start);
  heap.spaces.cards.RecordOwner(start);
}

}  // namespace tenure
