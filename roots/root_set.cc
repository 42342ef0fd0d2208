#include "roots/root_set.h"

#include <string>
#include <utility>
#include <vector>

#include "core/slots.h"

namespace tenure::internal {
namespace {

constexpr SlotKind kSlotKinds[] = {SlotKind::kPointer, SlotKind::kTagged};

}  // namespace

RootSet::RootSet(const TypeTable& types, MutatorState& mutator, Range local_memory,
                 const Stopper& stopper)
    : types_(types),
      mutator_(mutator),
      local_memory_(local_memory),
      ranges_(stopper),
      native_owners_(types) {
  for (const SlotKind kind : kSlotKinds) {
    mutator.locals[static_cast<int>(kind)] = {local_stack(kind).begin, local_stack(kind).end()};
  }
}

Range RootSet::local_stack(SlotKind kind) const {
  const size_t bytes = local_memory_.bytes / 2;
  return {local_memory_.begin + static_cast<int>(kind) * bytes, bytes};
}

bool RootSet::Unpin(Address reference) {
  const auto pin = pin_counts_.find(reference);
  if (pin == pin_counts_.end()) return false;
  if (--pin->second == 0) pin_counts_.erase(pin);
  return true;
}

uint64_t RootSet::AddCallback(std::string name, RootCallback roots, AfterTraceCallback after_trace,
                              void* context) {
  callbacks_.push_back({next_callback_id_, std::move(name), roots, after_trace, context});
  return next_callback_id_++;
}

bool RootSet::RemoveCallback(uint64_t id) {
  return std::erase_if(callbacks_, [&](const Callback& callback) { return callback.id == id; }) > 0;
}

void RootSet::TraceUnbarriered(Tracer& tracer, RootObserver* observer) {
  for (const SlotKind kind : kSlotKinds) {
    const Address begin = local_stack(kind).begin;
    const Address top = mutator_.locals[static_cast<int>(kind)].top;
    TraceSlots(tracer, At(begin), (top - begin) / kWordBytes, kind, "Local");
  }
  ranges_.TraceUnsettled(tracer);
  for (const Callback& callback : callbacks_) {
    if (callback.roots == nullptr) continue;
    if (observer != nullptr) observer->BeginRoots(callback.name, false);
    callback.roots(tracer, callback.context);
  }
  if (staged_) {
    if (observer != nullptr) observer->BeginRoots(types_.spec(staged_->type()).name, false);
    TraceObject(types_, *staged_, tracer);
  }
}

void RootSet::TraceAll(Tracer& tracer, RootObserver* observer) {
  TraceUnbarriered(tracer, observer);
  if (observer != nullptr) observer->BeginRoots("", false);
  handles_.TraceAll(tracer);
  finalizers_.TraceDue(tracer, false);
  for (const auto& [reference, count] : pin_counts_) {
    Word* pinned = At(reference);
    tracer.Visit(pinned, "pin");
  }
  if (observer != nullptr) observer->BeginRoots("", true);
  ranges_.TraceSettled(tracer);
}

void RootSet::TraceForMinor(Tracer& tracer) {
  TraceUnbarriered(tracer, nullptr);
  handles_.TraceRecent(tracer);
  finalizers_.TraceDue(tracer, true);
}

size_t RootSet::Finish(WeakEdges& weak, LateTrace& trace, const Liveness& liveness) {
  weak.TraceEphemerons(trace, liveness);
  weak.Settle(Clear::kBeforeRevival, trace, liveness);
  size_t visits = finalizers_.Revive(trace, liveness);
  weak.TraceEphemerons(trace, liveness);
  weak.Settle(Clear::kAfterRevival, trace, liveness);
  visits += weak.Reset() + native_owners_.ReleaseDead(liveness);
  handles_.ForgetOld(liveness);
  ranges_.Settle(liveness);
  for (const Callback& callback : callbacks_) {
    if (callback.after_trace != nullptr) callback.after_trace(liveness, callback.context);
  }
  return visits;
}

}  // namespace tenure::internal
