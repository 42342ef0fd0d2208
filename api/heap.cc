// The methods of Heap.
#include "tenure/heap.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/callback.h"
#include "heap/create.h"
#include "heap/heap_impl.h"
#include "options/option_rules.h"
#include "options/quantities.h"

namespace tenure {
namespace {

using internal::LockedHeap;

}  // namespace

Type::Type(TypeId id, const TypeSpec& spec)
    : fixed_bytes_(spec.fixed_bytes),
      element_bytes_(spec.element_bytes),
      inline_lengths_(internal::InlineLengths(fixed_bytes_, element_bytes_,
                                              spec.non_moving || spec.release != nullptr)),
      id_(id) {}

absl::StatusOr<std::unique_ptr<Heap>> Heap::Create(const Options& options, const Host& host) {
  return internal::CreateHeap(options, host, {});
}

Heap::Heap(std::unique_ptr<internal::HeapImpl> impl) : impl_(std::move(impl)) {}

Heap::~Heap() {
  {
    const LockedHeap heap(*impl_);
    heap->forks.Settle(&heap->mutator);
    for (const internal::Safepoints::Member* member : heap->safepoints.members()) {
      if (member == &heap->mutator.member ||
          member->fork != internal::Safepoints::Member::Fork::kNone)
        continue;
      heap->checker.Fail(
          "a heap was destroyed while another mutator was attached. Detach each first.");
    }
    heap->mutator.member.Close();
    // Finalizers may free what trace callbacks read, so this comes first.
    if (!heap->skips_last_check) heap->checker.CheckBarriers("as it is destroyed");
  }
  while (!internal::CallKeepingException([&] { mutator().FinalizeAll(); })) {
  }
  {
    const LockedHeap heap(*impl_);
    const internal::Checker::CallbackScope scope(heap->checker);
    heap->collector.cycle().StopHelpers();
    heap->mutator.member.Close();
    heap->roots.native_owners().ReleaseAll();
  }
  internal::DropKeptException();
  impl_->reports.Close();
}

Mutator& Heap::mutator() { return impl_->mutator; }

absl::StatusOr<Type> Heap::Register(const TypeSpec& spec) {
  const LockedHeap heap(*impl_);
  const absl::StatusOr<TypeId> id = heap->spaces.types.Register(spec, heap->spaces.encoding);
  if (!id.ok()) return id.status();
  return Type(*id, spec);
}

CallbackId Heap::AddRootCallback(std::string name, RootCallback callback, void* context) {
  const LockedHeap heap(*impl_);
  heap->checker.ForbidInCallbacks("adding a callback");
  return CallbackId{heap->roots.AddCallback(std::move(name), callback, nullptr, context)};
}

CallbackId Heap::AddAfterTraceCallback(AfterTraceCallback callback, void* context) {
  const LockedHeap heap(*impl_);
  heap->checker.ForbidInCallbacks("adding a callback");
  return CallbackId{heap->roots.AddCallback("", nullptr, callback, context)};
}

void Heap::RemoveCallback(CallbackId id) {
  const LockedHeap heap(*impl_);
  heap->checker.ForbidInCallbacks("removing a callback");
  if (!heap->roots.RemoveCallback(static_cast<uint64_t>(id))) {
    heap->checker.Fail(
        "RemoveCallback was given an id that this heap does not have. Remove each "
        "callback once, from the heap that it was added to.");
  }
}

void Heap::SetLimitCallback(LimitCallback callback, void* context) {
  const LockedHeap heap(*impl_);
  heap->on_limit = {callback, this, context};
}

absl::Status Heap::SetLimit(size_t bytes) {
  const LockedHeap heap(*impl_);
  using internal::FormatSize;
  heap->checker.ForbidInCallbacks("changing the limit");
  const internal::Budget& budget = heap->spaces.budget;
  const size_t most = heap->spaces.addresses.max_heap_limit;
  if (bytes < internal::kMinHeapLimit || bytes > most) {
    return absl::OutOfRangeError(absl::StrCat(
        "heap_limit=", FormatSize(bytes), ": it must be from ", FormatSize(internal::kMinHeapLimit),
        " to ", FormatSize(most), ", which is what address_space has room for"));
  }
  heap->CloseSoleBuffer();
  if (bytes < budget.committed()) heap->plan->ReleaseAll();
  const size_t in_use = budget.committed();
  if (bytes >= in_use) {
    heap->collector.SetLimit(bytes);
    heap->options.heap_limit = bytes;
    options();  // Brings this thread's copy up to date.
  }
  heap->plan->SizeNursery();
  if (bytes >= in_use) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "heap_limit=", FormatSize(bytes), ": ", FormatSize(in_use), " is in use; collect first"));
}

const Options& Heap::options() const {
  const LockedHeap heap(*impl_);
  Options& shown =
      heap->options_by_thread.try_emplace(internal::ThisThread(), heap->options).first->second;
  // Written only if it has changed, since the thread may have lent its reference to another.
  if (shown.heap_limit != heap->options.heap_limit) shown.heap_limit = heap->options.heap_limit;
  return shown;
}

Stats Heap::stats() const {
  const LockedHeap heap(*impl_);
  Stats stats = heap->stats;
  if (heap->safepoints.members().size() == 1)
    stats.allocated_bytes += heap->mutator.member.buffer.filled_bytes() +
                             heap->mutator.member.fixed_buffer.filled_bytes();
  stats.committed_bytes = heap->spaces.budget.committed();
  stats.peak_committed_bytes = heap->spaces.budget.peak();
  stats.external_bytes = heap->roots.native_owners().external_bytes();
  heap->pauses.Fill(stats);
  return stats;
}

Space Heap::SpaceOf(const void* object) const {
  const LockedHeap heap(*impl_);
  const internal::Address start =
      internal::Object::FromReference(internal::AddressOf(object)).start();
  if (heap->spaces.nursery.region().Contains(start)) return Space::kYoung;
  if (heap->spaces.old.extent().Contains(start)) return Space::kOld;
  return heap->spaces.large.extent().Contains(start) ? Space::kLarge : Space::kOutside;
}

std::vector<Finding> Heap::Verify() const {
  const LockedHeap heap(*impl_);
  heap->checker.ForbidInCallbacks("verifying the heap");
  heap->forks.Settle(nullptr);
  if (heap->safepoints.IsAnotherRunning()) {
    heap->checker.Fail(
        "the heap was verified while another mutator was running. Put every other in a "
        "BlockingScope first.");
  }
  for (internal::Safepoints::Member* member : heap->safepoints.members()) member->Close();
  heap->collector.cycle().StopHelpers();
  heap->spaces.slot_log.ReplaceByCards();
  return heap->checker.Verify();
}

}  // namespace tenure
