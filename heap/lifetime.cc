// The methods of Mutator that concern one object's identity and life: hashes, pins, finalizers and
// the native memory that it owns.
#include <cstddef>
#include <cstdint>
#include <optional>

#include "heap/heap_impl.h"
#include "tenure/mutator.h"

namespace tenure {

using internal::AddressOf;
using internal::HeapImpl;
using internal::MutatorImpl;
using internal::Object;

uint32_t Mutator::AssignHash(const void* object) {
  HeapImpl& heap = MutatorImpl::HeapOf(*this);
  heap.checker.RequireObject(object, "IdentityHash");
  // Each step permutes the 27 bits, so no hash repeats until all have been used.
  constexpr int kBits = 64 - internal::kHeaderHashShift;
  constexpr uint64_t kMask = (uint64_t{1} << kBits) - 1;
  uint64_t hash = heap.hashes_assigned++ % kMask + 1;
  for (int round = 0; round < 3; ++round) {
    hash = hash * 0x4F1'BBCD & kMask;
    hash ^= hash >> (kBits / 2 + 1);
  }
  internal::HeaderOf(object) |= hash << internal::kHeaderHashShift;
  return hash;
}

void* Mutator::PinObject(const void* object) {
  HeapImpl& heap = MutatorImpl::HeapOf(*this);
  heap.checker.RequireObject(object, "Pin");
  const auto is_young = [&](Object candidate) {
    return heap.spaces.nursery.region().Contains(candidate.start());
  };
  Object original = Object::FromReference(AddressOf(object));
  if (is_young(original)) {
    heap.checker.ForbidCollecting("pinning a young object");
    if (state_.no_collect_depth != 0) return nullptr;
    internal::HandleTable& handles = heap.roots.handles();
    const uint64_t handle = handles.Add(original.reference(), SlotKind::kPointer);
    const std::optional<Object> copy = heap.allocator.CopyToOld(handle);
    // Making room for the copy may have promoted the original, which then stays where it is.
    original = Object::FromReference(handles.Get(handle));
    if (copy) {
      heap.pauses.Begin();
      if (is_young(original) && heap.collector.Replace(original, *copy)) {
        original = *copy;
      } else {
        heap.spaces.old.Free(*copy);
      }
      heap.pauses.End(true);
    }
    handles.Release(handle);
    if (is_young(original)) return nullptr;
  }
  heap.roots.Pin(original.reference());
  return original.payload();
}

void Mutator::Unpin(const void* object) {
  HeapImpl& heap = MutatorImpl::HeapOf(*this);
  if (!heap.roots.Unpin(AddressOf(object))) {
    heap.checker.Fail(
        "Unpin was given an object that is not pinned. Pass the address that Pin returned, once "
        "for "
        "each call of Pin.");
  }
}

void Mutator::AddExternalBytes(ptrdiff_t bytes) {
  HeapImpl& heap = MutatorImpl::HeapOf(*this);
  heap.roots.native_owners().AddExternalBytes(bytes);
  heap.allocator.NoteExternalBytes();
}

bool Mutator::AddFinalizer(const void* object, FinalizerCallback callback, void* context) {
  HeapImpl& heap = MutatorImpl::HeapOf(*this);
  heap.checker.RequireObject(object, "AddFinalizer");
  return heap.roots.finalizers().Add({const_cast<void*>(object), callback, context, 0});
}

size_t Mutator::pending_finalizers() const {
  return MutatorImpl::HeapOf(const_cast<Mutator&>(*this)).roots.finalizers().due_count();
}

// Nothing is held across a callback, so one may longjmp out or call this again.
size_t Mutator::RunFinalizers(size_t most) {
  HeapImpl& heap = MutatorImpl::HeapOf(*this);
  heap.checker.ForbidCollecting("running finalizers");
  size_t count = 0;
  for (; count < most; ++count) {
    const auto entry = heap.roots.finalizers().TakeDue();
    if (!entry) break;
    entry->callback(*this, entry->object, entry->context);
  }
  return count;
}

void Mutator::FinalizeAll() {
  HeapImpl& heap = MutatorImpl::HeapOf(*this);
  heap.checker.ForbidCollecting("running finalizers");
  heap.roots.finalizers().Close();
  RunFinalizers();
}

}  // namespace tenure
