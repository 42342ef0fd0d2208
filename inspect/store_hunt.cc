#include "inspect/store_hunt.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "platform/backtrace.h"
#include "platform/fatal.h"
#include "platform/stack.h"
#include "platform/write_trap.h"

namespace tenure::internal {
namespace {

// realloc may move a bigger buffer by its pages, and the protection would go with them.
constexpr size_t kMostWatchedBytes = 64 * kKiB;
// An append writes just past what is reported, and one instruction writes no more than this.
constexpr size_t kSlackBytes = 64;
constexpr size_t kMostStoreFrames = 32;

}  // namespace

void StoreHunt::NoteAt(Object object) {
  const uint64_t serial = shadow_.OriginOf(object).serial;
  if (serial == watch_.holder) holder_ = object.start();
  if (serial == watch_.target) target_ = object.start();
}

std::optional<Object> StoreHunt::Find(Address start, uint64_t serial) const {
  const Object object = Object::StartingAt(start);
  if (start == 0 || view_.Locate(start) != HeapView::Location::kAllocated ||
      shadow_.OriginOf(object).serial != serial) {
    return std::nullopt;
  }
  return object;
}

Range StoreHunt::Slots(std::optional<Object> holder, RangeRecord* range) const {
  if (watch_.offset != 0) {
    return watch_.offset < holder->bytes() ? Range{holder->start() + watch_.offset, kWordBytes}
                                           : Range{};
  }
  Range slots =
      range != nullptr ? Range::Between(AddressOf(range->begin), AddressOf(*range->top)) : Range{};
  if (holder) {
    SlotRanges reported;
    const TypeSpec& spec = view_.types.spec(holder->type());
    if (spec.trace != nullptr)
      CallTrace(spec.trace, holder->payload(), reported, spec.trace_context);
    for (const Range part : reported.ranges()) {
      if (part.begin != 0) slots = Hull(slots, {part.begin, part.bytes + 1});
    }
  }
  // A signal needs the stack.
  return slots.bytes > kMostWatchedBytes || KnownThreadStack().Contains(slots.begin) ? Range{}
                                                                                     : slots;
}

void StoreHunt::Pause() {
  if (!std::exchange(slots_, {}).empty()) StopTrappingWrites();
}

void StoreHunt::Resume(bool may_trace) {
  if (shadow_.last_serial() < watch_.since || (watch_.offset == 0 && !may_trace)) return;
  const std::optional<Object> holder = Find(holder_, watch_.holder);
  RangeRecord* const range =
      holder || watch_.offset != 0 ? nullptr : shadow_.RangeWith(watch_.holder);
  if (!Find(target_, watch_.target) || (!holder && range == nullptr)) return;
  const auto stop = [&](const Miss& miss) {
    const size_t offset = miss.is_listed ? miss.slot - holder->start() : 0;
    if (miss.reference != Object::StartingAt(target_).reference() || offset != watch_.offset)
      return;
    Stop(miss.wrong_owner != 0 ? "is this one"
                               : "ran after the last call to Tenure, and before this one",
         0);
  };
  RunningSlots running(roots_);
  holder ? shadow_.FindMisses(*holder, running, stop) : shadow_.FindMisses(*range, stop);
  const Range slots = Slots(holder, range);
  if (slots.empty() || running.Contains(slots.begin)) return;
  slots_ = slots;
  TrapWrites(slots, OnWrite, this);
}

void StoreHunt::OnWrite(Address address, void* self) {
  const auto& hunt = *static_cast<StoreHunt*>(self);
  const Address end = std::min(hunt.slots_.end() + (hunt.watch_.offset == 0 ? kSlackBytes : 0),
                               address + kSlackBytes);
  for (Address slot = std::max(RoundDown(address, kWordBytes), hunt.slots_.begin);
       slot < std::min(end, RoundUp(hunt.slots_.end(), 4 * kKiB)); slot += kWordBytes) {
    if ((*At(slot) & hunt.view_.encoding.address_mask()) ==
        Object::StartingAt(hunt.target_).reference()) {
      hunt.Stop("is this one", 1);
    }
  }
}

// `skipped_frames` are the OS's, which follow the library's.
void StoreHunt::Stop(const char* where, size_t skipped_frames) const {
  StopTrappingWrites();
  std::vector<Address> addresses;
  for (const Call call : Backtrace(0, kMostStoreFrames)) addresses.push_back(call.return_address);
  const std::vector<std::string> frames = DescribeBacktrace(addresses);
  Fatal(absl::StrCat("the store that misses its barrier ", where, ":\n    ",
                     absl::StrJoin(frames.begin() + static_cast<ptrdiff_t>(
                                                        std::min(skipped_frames, frames.size())),
                                   frames.end(), "\n    ")));
}

}  // namespace tenure::internal
