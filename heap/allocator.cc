#include "heap/allocator.h"

#include <cstdint>
#include <cstring>
#include <utility>

#include "absl/strings/str_format.h"

namespace tenure::internal {

void* Allocator::Allocate(TypeId type, size_t fixed_bytes, size_t length, void* staged) {
  heap_.checker.ForbidCollecting("an allocation");
  const TypeSpec& spec = CheckedSpec(type, fixed_bytes, length);
  RetireBuffer();
  std::optional<Object> constructed;
  if (staged != nullptr) {
    constructed =
        Object::Initialize(Object::FromReference(AddressOf(staged)).start(), type, fixed_bytes);
    heap_.checker.CheckConstructed(*constructed);
  }

  Result object;
  size_t array_bytes = 0;
  if (!__builtin_mul_overflow(length, spec.element_bytes, &array_bytes) &&
      array_bytes <= heap_.spaces.addresses.max_heap_limit) {
    const size_t payload_bytes = fixed_bytes + array_bytes;
    heap_.roots.set_staged(constructed);
    object = PlaceOrAsk({spec, payload_bytes, ObjectBytes(payload_bytes), !spec.non_moving});
    heap_.roots.set_staged(std::nullopt);
  }
  if (!object) {
    if (constructed && spec.release != nullptr) {
      const Checker::CallbackScope scope(heap_.checker);
      heap_.roots.native_owners().Release(*constructed);
    }
    return nullptr;
  }

  // A large object's pages are zero already.
  if (object->small_bytes() != 0)
    std::memset(object->payload(), 0, object->small_bytes() - kWordBytes);
  if (constructed) {
    std::memcpy(object->payload(), staged, fixed_bytes);
    RecordInitialStores(*object, spec, fixed_bytes);
  }
  if (spec.release != nullptr) heap_.roots.native_owners().Add(*object);
  if (heap_.spaces.rehearses_barriers) heap_.spaces.newborn.insert(object->reference());
  return object->payload();
}

std::optional<Object> Allocator::CopyToOld(uint64_t handle) {
  const auto original = [&] { return Object::FromReference(heap_.roots.handles().Get(handle)); };
  const TypeSpec& spec = heap_.spaces.types.spec(original().type());
  RetireBuffer();
  const Result copy = PlaceOrAsk({spec, original().payload_bytes(), original().bytes(), false});
  if (!copy) return std::nullopt;
  RetireBuffer();
  heap_.stats.allocated_bytes -= original().bytes();
  heap_.stats.copied_bytes += original().bytes();
  heap_.stats.promoted_bytes += original().bytes();
  std::memcpy(At(copy->start()), At(original().start()), original().bytes());
  RecordInitialStores(*copy, spec, copy->payload_bytes());
  return copy;
}

const TypeSpec& Allocator::CheckedSpec(TypeId type, size_t fixed_bytes, size_t length) const {
  const TypeSpec& spec = heap_.spaces.types.spec(type);
  if (spec.fixed_bytes != fixed_bytes || (spec.element_bytes == 0 && length != 0)) {
    heap_.checker.Fail(absl::StrFormat(
        "wrong type description: type id %d is '%s', of %d bytes and %s trailing array, but this "
        "allocation has %d bytes and length %d. Give each type its own id, and use a Type only "
        "with the heap that registered it.",
        type, spec.name, spec.fixed_bytes, spec.element_bytes != 0 ? "a" : "no", fixed_bytes,
        length));
  }
  return spec;
}

// The barrier, for a new object's contents.
void Allocator::RecordInitialStores(Object object, const TypeSpec& spec, size_t written_bytes) {
  if (heap_.spaces.nursery.used_bytes() == 0) return;
  heap_.spaces.cards.RecordWords({object.reference(), RoundDown(written_bytes, kWordBytes)});
  if (spec.trace != nullptr) heap_.spaces.cards.RecordOwner(object.start());
}

void Allocator::RetireBuffer() {
  if (buffer_begin_ == 0) return;
  const Range filled = Range::Between(buffer_begin_, heap_.mutator.top);
  buffer_begin_ = heap_.mutator.top = heap_.mutator.limit = 0;
  heap_.stats.allocated_bytes += filled.bytes;
  if (is_buffer_young_) return heap_.spaces.nursery.allocation_area().FillTo(filled.end());
  heap_.spaces.old.Retire(buffer_class_, filled);
  if (heap_.policy.AfterAllocatingOld(filled.bytes)) heap_.provisioner.SizeNursery();
}

// Puts the object at the beginning of `room`, and leaves the rest to inline allocation if it may.
Object Allocator::OpenBuffer(Range room, const Request& request, bool stays_open) {
  buffer_begin_ = room.begin;
  heap_.mutator.top = room.begin + request.bytes;
  heap_.mutator.limit = room.end();
  if (!stays_open || stress_.enabled() || heap_.checker.enabled() || IsExternalCollectionDue())
    RetireBuffer();
  return Object::Initialize(room.begin, request.spec.id, request.payload_bytes);
}

void Allocator::Collect(Collection collection, Cause cause) {
  heap_.pauses.Begin();
  has_collected_ = true;
  if (collection == Collection::kMinor) {
    heap_.collector.Minor(cause);
  } else {
    heap_.collector.Major(cause);
  }
}

bool Allocator::IsExternalCollectionDue() const {
  const NativeOwners& owners = heap_.roots.native_owners();
  return owners.external_bytes() > heap_.policy.external_trigger_bytes() ||
         (owners.recent_external_bytes() > kYoungExternalBytes &&
          heap_.spaces.mode == Mode::kGenerational);
}

void Allocator::CollectIfDue() {
  const std::optional<Collection> stress = stress_.Tick();
  if (!may_collect()) return;
  if (stress) Collect(*stress, Cause::kStress);
  while (IsExternalCollectionDue()) {
    const bool is_recent = heap_.roots.native_owners().recent_external_bytes() != 0;
    Collect(is_recent ? Collection::kMinor : Collection::kMajor, Cause::kExternal);
    if (!is_recent || heap_.spaces.mode != Mode::kGenerational) break;
  }
}

Allocator::Result Allocator::PlaceOrAsk(const Request& request) {
  has_collected_ = false;
  CollectIfDue();
  // What stands between the request and success. Asking again is of use only while this falls.
  auto shortfall = INT64_MAX;
  while (true) {
    const Result object =
        request.bytes <= heap_.spaces.budget.limit() ? Place(request) : std::nullopt;
    heap_.pauses.End(has_collected_);
    if (object || !on_limit_) return object;

    const auto now = static_cast<int64_t>(heap_.stats.live_bytes - heap_.spaces.budget.limit());
    if (now >= std::exchange(shortfall, now)) return std::nullopt;
    heap_.checker.set_in_limit_callback(true);
    const bool retries = on_limit_(request.bytes);
    heap_.checker.set_in_limit_callback(false);
    if (!retries) return std::nullopt;
  }
}

Allocator::Result Allocator::Place(const Request& request) {
  const uint64_t majors_before = heap_.stats.major_collections;
  if (BelongsInNursery(request)) {
    if (const Result object = TryNursery(request)) return object;
    if (may_collect()) {
      Collect(Collection::kMinor, Cause::kNurseryFull);
      if (heap_.stats.major_collections != majors_before && heap_.collector.TakeFutility())
        return std::nullopt;
      // A half that is full of survivors is the pure copying collector's out of memory.
      if (BelongsInNursery(request)) return TryNursery(request);
    }
  }
  return PlaceTenured(request, majors_before);
}

bool Allocator::BelongsInNursery(const Request& request) const {
  if (request.is_large() || !request.may_move) return false;
  if (heap_.spaces.mode == Mode::kSemispace) {
    return request.bytes <= heap_.policy.half_bytes(0) / 2;
  }
  return heap_.collector.UsesEden() && request.bytes <= heap_.spaces.nursery.eden().capacity() / 2;
}

Allocator::Result Allocator::TryNursery(const Request& request) {
  const Range room = heap_.spaces.nursery.allocation_area().unused();
  if (room.bytes < request.bytes) return std::nullopt;
  is_buffer_young_ = true;
  return OpenBuffer(room, request, true);
}

// Tries the cheaper remedies first, and a major collection at most once.
Allocator::Result Allocator::PlaceTenured(const Request& request, uint64_t majors_before) {
  const auto may_major = [&] {
    return may_collect() && heap_.stats.major_collections == majors_before;
  };
  if (heap_.spaces.tenured_bytes() + request.bytes > heap_.policy.major_trigger_bytes() &&
      may_major()) {
    Collect(Collection::kMajor, Cause::kGrowth);
  }
  if (const Result object = TryTenured(request)) return object;

  if (may_major()) {
    if (!heap_.collector.IsMajorWorthwhile()) {
      if (const Result object = TryWithSmallerNursery(request)) return object;
    }
    Collect(Collection::kMajor, Cause::kNoRoom);
    if (heap_.collector.TakeFutility()) return std::nullopt;
    if (const Result object = TryTenured(request)) return object;
  }
  heap_.spaces.budget.set_held_back(0);
  if (const Result object = TryWithSmallerNursery(request)) return object;

  // The last resort: every hole that a cursor has passed, and all the nursery's memory.
  if (heap_.spaces.nursery.used_bytes() == 0) heap_.spaces.old.RestartSweep();
  heap_.provisioner.ReleaseAll();
  if (const Result object = TryTenured(request)) return object;
  heap_.provisioner.SizeNursery();
  return std::nullopt;
}

size_t Allocator::CostOf(const Request& request) const {
  return request.is_large() ? heap_.spaces.large.CostOf(request.payload_bytes)
                            : kBlockCostBytes + heap_.spaces.budget.held_back();
}

Allocator::Result Allocator::TryWithSmallerNursery(const Request& request) {
  heap_.provisioner.SizeNursery(CostOf(request));
  return TryTenured(request);
}

Allocator::Result Allocator::TryTenured(const Request& request) {
  const auto attempt = [&]() -> Result {
    if (!request.is_large()) return TryOld(request);
    heap_.pauses.Begin();
    const Result object = heap_.spaces.large.Allocate(request.spec.id, request.payload_bytes);
    if (object) heap_.stats.allocated_bytes += request.bytes;
    return object;
  };
  if (const Result object = attempt()) return object;
  heap_.provisioner.MakeAvailable(CostOf(request));
  return attempt();
}

Allocator::Result Allocator::TryOld(const Request& request) {
  OldSpace& old = heap_.spaces.old;
  const size_t bytes = request.bytes + request.spec.alignment - kWordBytes;
  // Staying with the last run's cursor, whatever its class, keeps neighbours together.
  Range run = old.ClaimAdjacent(buffer_class_, bytes);
  if (run.empty()) {
    buffer_class_ = SizeClassOf(bytes);
    run = old.ClaimInBlock(buffer_class_, bytes);
    if (run.empty()) {
      heap_.pauses.Begin();
      run = old.Claim(buffer_class_, bytes, OldSpace::Source::kUnreserved);
      if (run.empty()) return std::nullopt;
    }
    // Inline allocation prefetches only what lies further on.
    for (size_t offset = 0; offset < std::min(run.bytes, kAllocationPrefetchBytes);
         offset += kCacheLineBytes) {
      __builtin_prefetch(At(run.begin + offset), 1);
    }
  }
  if (Object::StartingAt(run.begin).reference() % request.spec.alignment != 0) {
    run = Range::Between(run.begin + kWordBytes, run.end());
  }
  // Inline constructors have no barrier, which is safe only while nothing can be young.
  const Nursery& nursery = heap_.spaces.nursery;
  const bool stays_open = heap_.spaces.mode != Mode::kSemispace && nursery.used_bytes() == 0 &&
                          !heap_.collector.UsesEden();
  is_buffer_young_ = false;
  return OpenBuffer(run, request, stays_open);
}

}  // namespace tenure::internal
