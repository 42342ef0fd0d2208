// The methods of Heap.
#include "tenure/heap.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "heap/environment.h"
#include "heap/heap_impl.h"
#include "heap/option_rules.h"
#include "heap/quantities.h"
#include "inspect/stats_json.h"

namespace tenure {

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
  mutator().FinalizeAll();
  {
    const internal::Checker::CallbackScope scope(impl_->checker);
    impl_->allocator.RetireBuffer();
    impl_->roots.native_owners().ReleaseAll();
  }
  if (impl_->stats_file == nullptr) return;
  const bool is_written = std::fputs(internal::ToJson(stats()).c_str(), impl_->stats_file) >= 0;
  if (std::fclose(impl_->stats_file) != 0 || !is_written) {
    std::fprintf(stderr, "tenure: stats=%s: cannot write the file: %s\n",
                 impl_->options.stats.c_str(), std::strerror(errno));
  }
}

Mutator& Heap::mutator() { return impl_->mutator; }

absl::StatusOr<Type> Heap::Register(const TypeSpec& spec) {
  const absl::StatusOr<TypeId> id = impl_->spaces.types.Register(spec, impl_->spaces.encoding);
  if (!id.ok()) return id.status();
  return Type(*id, spec);
}

CallbackId Heap::AddRootCallback(std::string name, RootCallback callback, void* context) {
  impl_->checker.ForbidInCallbacks("adding a callback");
  return CallbackId{impl_->roots.AddCallback(std::move(name), callback, nullptr, context)};
}

CallbackId Heap::AddAfterTraceCallback(AfterTraceCallback callback, void* context) {
  impl_->checker.ForbidInCallbacks("adding a callback");
  return CallbackId{impl_->roots.AddCallback("", nullptr, callback, context)};
}

void Heap::RemoveCallback(CallbackId id) {
  impl_->checker.ForbidInCallbacks("removing a callback");
  if (!impl_->roots.RemoveCallback(static_cast<uint64_t>(id))) {
    impl_->checker.Fail(
        "RemoveCallback was given an id that this heap does not have. Remove each "
        "callback once, from the heap that it was added to.");
  }
}

void Heap::SetLimitCallback(LimitCallback callback, void* context) {
  impl_->allocator.set_limit_callback([this, callback, context](size_t bytes) {
    return callback != nullptr && callback(*this, bytes, context);
  });
}

absl::Status Heap::SetLimit(size_t bytes) {
  using internal::FormatSize;
  impl_->checker.ForbidInCallbacks("changing the limit");
  internal::Budget& budget = impl_->spaces.budget;
  const size_t most = impl_->spaces.addresses.max_heap_limit;
  if (bytes < internal::kMinHeapLimit || bytes > most) {
    return absl::OutOfRangeError(absl::StrCat(
        "heap_limit=", FormatSize(bytes), ": it must be from ", FormatSize(internal::kMinHeapLimit),
        " to ", FormatSize(most), ", which is what address_space has room for"));
  }
  impl_->allocator.RetireBuffer();
  if (bytes < budget.committed()) impl_->provisioner.ReleaseAll();
  const size_t in_use = budget.committed();
  if (bytes >= in_use) {
    budget.set_limit(bytes);
    impl_->policy.set_heap_limit(bytes);
    budget.set_held_back(impl_->policy.large_reserve_bytes());
    impl_->options.heap_limit = bytes;
  }
  impl_->provisioner.SizeNursery();
  if (bytes >= in_use) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "heap_limit=", FormatSize(bytes), ": ", FormatSize(in_use), " is in use; collect first"));
}

const Options& Heap::options() const { return impl_->options; }

Stats Heap::stats() const {
  Stats stats = impl_->stats;
  stats.allocated_bytes += impl_->allocator.bytes_in_buffer();
  stats.committed_bytes = impl_->spaces.budget.committed();
  stats.peak_committed_bytes = impl_->spaces.budget.peak();
  stats.external_bytes = impl_->roots.native_owners().external_bytes();
  impl_->pauses.Fill(stats);
  return stats;
}

Space Heap::SpaceOf(const void* object) const {
  const internal::Address start =
      internal::Object::FromReference(internal::AddressOf(object)).start();
  if (impl_->spaces.nursery.region().Contains(start)) return Space::kYoung;
  if (impl_->spaces.old.extent().Contains(start)) return Space::kOld;
  return impl_->spaces.large.extent().Contains(start) ? Space::kLarge : Space::kOutside;
}

std::vector<Finding> Heap::Verify() const {
  impl_->checker.ForbidInCallbacks("verifying the heap");
  impl_->allocator.RetireBuffer();
  return impl_->checker.Verify();
}

}  // namespace tenure
