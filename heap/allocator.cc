#include "heap/allocator.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "core/callback.h"

namespace tenure::internal {
namespace {

// During a cycle, each refill is a chance to take a step.
constexpr size_t kCycleChunkBytes = 32 * kKiB;
// It bounds how long a thread that allocates takes to reach a safepoint.
constexpr size_t kSharedChunkBytes = 128 * kKiB;

// A large object's memory is zero already.
void Fill(const TypeTable& types, Object object, const void* staged, size_t fixed_bytes) {
  const size_t copied_bytes = staged != nullptr ? RoundDown(fixed_bytes, kWordBytes) : 0;
  if (const size_t bytes = Excess(object.small_bytes(), kWordBytes + copied_bytes); bytes != 0) {
    ZeroArray(At(object.reference() + copied_bytes), bytes, /*limit=*/0);
  }
  if (staged == nullptr) return;
  std::memcpy(object.payload(), staged, fixed_bytes);
  FollowInnerPointers(types.inner_shapes(), object, AddressOf(staged));
}

// Whether inline code could have allocated it, and has not been asked to stop.
bool FitsBuffer(const MutatorImpl& mutator, const TypeSpec& spec, size_t fixed_bytes,
                size_t length) {
  return spec.fixed_bytes == fixed_bytes && spec.alignment == kWordBytes &&
         length <= (spec.element_bytes != 0 ? kMaxSmallPayloadBytes : 0) &&
         fixed_bytes + length * spec.element_bytes <= kMaxSmallPayloadBytes &&
         !__atomic_load_n(&mutator.member.state.stop_requested, __ATOMIC_RELAXED);
}

}  // namespace

void* AllocateInNextWindow(MutatorImpl& mutator, TypeId type, size_t fixed_bytes, size_t length,
                           const void* staged) {
  const TypeSpec& spec = mutator.heap.spaces.types.spec(type);
  Safepoints::Member& member = mutator.member;
  if ((spec.non_moving ? member.state.fixed_limit : member.state.limit) == 0 ||
      !FitsBuffer(mutator, spec, fixed_bytes, length))
    return nullptr;
  if (spec.release != nullptr && !member.outbox.has_room_for_hooked()) {
    const LockedHeap heap(mutator);
    member.outbox.Deliver();
  }
  const size_t payload_bytes = fixed_bytes + length * spec.element_bytes;
  const Address start =
      (spec.non_moving ? member.fixed_buffer : member.buffer).Bump(ObjectBytes(payload_bytes));
  if (start == 0) return nullptr;
  const Object object = Object::Initialize(start, type, payload_bytes);
  Fill(mutator.heap.spaces.types, object, staged, fixed_bytes);
  if (spec.release != nullptr) member.outbox.AddHooked(object);
  return object.payload();
}

void* AllocateChecked(MutatorImpl& mutator, TypeId type, size_t fixed_bytes, size_t length,
                      const void* staged, Address stack_top) {
  const LockedHeap heap(mutator);
  const TypeSpec& spec = heap->spaces.types.spec(type);
  if (spec.non_moving || spec.release != nullptr || !FitsBuffer(mutator, spec, fixed_bytes, length))
    return nullptr;
  const size_t payload_bytes = fixed_bytes + length * spec.element_bytes;
  const Address start = mutator.member.buffer.Bump(ObjectBytes(payload_bytes));
  if (start == 0) return nullptr;
  const Object object = Object::Initialize(start, type, payload_bytes);
  Fill(heap->spaces.types, object, staged, fixed_bytes);
  if (staged != nullptr) heap->checker.CheckConstructed(object);
  // A buffer in old space records its young references when it closes.
  if (BarrierChecker* barriers = heap->checker.barriers()) {
    const Checker::CallbackScope scope(heap->checker);
    const BarrierChecker::Call call(*barriers, false);
    if (mutator.MayTrace()) call->EndRetraces();
    barriers->NoteAllocated(
        object, stack_top, staged != nullptr,
        mutator.member.state.no_collect_depth == 0 && !heap->collects_at_safepoints);
  }
  return object.payload();
}

void* Allocator::Allocate(TypeId type, size_t fixed_bytes, size_t length, void* staged) {
  const TypeSpec& spec = CheckedSpec(type, fixed_bytes, length);
  std::optional<Object> constructed;
  if (staged != nullptr) {
    constructed =
        Object::Initialize(Object::FromReference(AddressOf(staged)).start(), type, fixed_bytes);
    heap_.checker.CheckConstructed(*constructed);
  }

  BarrierChecker* const barriers = heap_.checker.barriers();
  std::optional<BarrierChecker::Call> call;
  if (barriers != nullptr) {
    const Checker::CallbackScope scope(heap_.checker);
    call.emplace(*barriers, mutator_.MayTrace());
    if (mutator_.MayTrace()) (*call)->EndRetraces();
  }
  Result object;
  size_t array_bytes = 0;
  if (!__builtin_mul_overflow(length, spec.element_bytes, &array_bytes) &&
      array_bytes <= heap_.spaces.addresses.max_heap_limit) {
    const size_t payload_bytes = fixed_bytes + array_bytes;
    mutator_.roots.set_staged(constructed);
    object = PlaceOrAsk({spec, payload_bytes, ObjectBytes(payload_bytes), !spec.non_moving});
    mutator_.roots.set_staged(std::nullopt);
  }
  if (!object) {
    if (constructed && spec.release != nullptr) {
      const Checker::CallbackScope scope(heap_.checker);
      heap_.roots.native_owners().Release(*constructed);
    }
    return nullptr;
  }

  Fill(heap_.spaces.types, *object, staged, fixed_bytes);
  if (constructed) RecordInitialStores(*object, spec, fixed_bytes);
  if (spec.release != nullptr) heap_.roots.native_owners().Add(*object);
  if (barriers != nullptr) {
    const Checker::CallbackScope scope(heap_.checker);
    barriers->NoteAllocated(*object, path_.stack_top(), constructed.has_value(),
                            path_.may_collect());
  }
  return object->payload();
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
  if (!heap_.spaces.has_young() && !heap_.spaces.is_compacting) return;
  heap_.spaces.cards.RecordWords({object.reference(), RoundDown(written_bytes, kWordBytes)});
  if (spec.trace != nullptr) heap_.spaces.cards.RecordOwner(object.start());
}

// The rest of the buffer is left to inline allocation, if it may be.
Object Allocator::Initialize(AllocationBuffer& buffer, Address start, const Request& request,
                             bool stays_open) {
  const Object object = Object::Initialize(start, request.spec.id, request.payload_bytes);
  if (!stays_open || heap_.stress.enabled() || !heap_.options.watch.empty()) buffer.Close();
  return object;
}

Allocator::Result Allocator::PlaceOrAsk(const Request& request) {
  path_.Yield();
  const Demand stress = heap_.stress.Tick(heap_.collector.is_in_cycle());
  if (stress != Demand::kNone && mutator_.member.state.no_collect_depth == 0) path_.Poll({stress});
  // What stands between the request and success. Asking again is of use only while this falls.
  auto shortfall = INT64_MAX;
  while (true) {
    const Result object = request.bytes <= heap_.spaces.budget.limit() ? Place(request) : Result();
    const auto on_limit = heap_.on_limit;  // A copy, since the callback may replace itself.
    if (object || on_limit.callback == nullptr) return object;

    path_.EndPause();
    const auto now = static_cast<int64_t>(heap_.stats.live_bytes - heap_.spaces.budget.limit());
    if (now >= std::exchange(shortfall, now)) return {};
    heap_.checker.set_in_limit_callback(true);
    bool retries = false;
    CallKeepingException([&] {
      retries = CallBack(on_limit.callback, *on_limit.heap, request.bytes, on_limit.context);
    });
    heap_.checker.set_in_limit_callback(false);
    if (!retries) return {};
  }
}

Allocator::Result Allocator::Place(const Request& request) {
  path_.Poll({.request_bytes = BelongsInNursery(request) ? 0 : request.bytes});
  if (!BelongsInNursery(request)) return PlaceTenured(request);
  if (const Result object = TryNursery(request)) return object;
  if (buffer_.is_obstructed()) return PlaceTenured(request);
  if (path_.may_collect()) {
    path_.Stop();
    // Stopping may have waited for another mutator's collection, or closed a buffer in the way.
    if (const Result object = BelongsInNursery(request) ? TryNursery(request) : Result()) {
      return object;
    }
  }
  path_.Poll({Demand::kNurseryFull});
  if (path_.has_collected_fully() && heap_.sizing.TakeFutility()) return {};
  if (path_.may_collect() && BelongsInNursery(request)) {
    if (const Result object = TryNursery(request)) return object;
    // A half that is full of survivors is the pure copying collector's out of memory. Pinned
    // objects, and the gaps that they leave once let go, must not bring that sooner.
    const Spaces& spaces = heap_.spaces;
    const bool has_lost_room =
        !spaces.pinned.all().empty() || spaces.nursery.survivors().has_gaps();
    if (!spaces.blueprint.has_eden && (!has_lost_room || heap_.sizing.OverflowsHalf(request.bytes)))
      return {};
  }
  return PlaceTenured(request);
}

bool Allocator::BelongsInNursery(const Request& request) const {
  return !request.is_large() && request.may_move && heap_.plan->BelongsInNursery(request.bytes);
}

Allocator::Result Allocator::TryNursery(const Request& request) {
  const std::vector<Safepoints::Member*>& awake = heap_.safepoints.awake();
  size_t chunk_bytes = SIZE_MAX;
  if (heap_.collector.is_in_cycle())
    chunk_bytes = heap_.collector.cycle().is_helped() ? kSharedChunkBytes : kCycleChunkBytes;
  if (heap_.safepoints.members().size() > 1) {
    // Each mutator leaves half a chunk unused when eden is full, so a sixteenth in all.
    const size_t share_bytes =
        heap_.spaces.nursery.allocation_area().capacity() / (8 * awake.size());
    chunk_bytes =
        std::min({chunk_bytes, kSharedChunkBytes, RoundDown(share_bytes, kCacheLineBytes)});
  }
  const Address start = buffer_.OpenYoung(request.bytes, chunk_bytes);
  return start != 0 ? Result(Initialize(buffer_, start, request, true)) : Result();
}

// Tries the cheaper remedies first, and a full collection at most once. From then on the world
// stays stopped, so no other mutator can take the room that it has made.
Allocator::Result Allocator::PlaceTenured(const Request& request) {
  if (const Result object = TryWithoutCollecting(request)) return object;
  if (path_.may_collect()) {
    path_.Stop();
    // Stopping may have waited for another mutator's collection.
    if (const Result object = TryWithoutCollecting(request)) return object;
    while (!path_.has_collected_fully()) {
      path_.Poll({Demand::kOutOfMemory, request.bytes});
      if (path_.has_collected_fully() && heap_.sizing.TakeFutility()) return {};
      if (const Result object = TryTenured(request)) return object;
    }
  }
  if (const Result object = TryEverything(request)) return object;
  if (path_.may_collect()) {
    path_.Poll({Demand::kFragmented});
    if (const Result object = TryEverything(request)) return object;
  } else {
    path_.Poll({Demand::kOutOfMemory});  // It is owed.
  }
  heap_.plan->SizeNursery();
  return {};
}

Allocator::Result Allocator::TryEverything(const Request& request) {
  Spaces& spaces = heap_.spaces;
  spaces.budget.set_held_back(0);
  mutator_.member.fixed_buffer.Close();  // Its lease may have the last holes.
  if (const Result object = TryWithSmallerNursery(request)) return object;
  // Every hole that a cursor has passed, and all the nursery's memory.
  while (heap_.collector.cycle().phase() == Phase::kSweeping && spaces.old.is_sweeping()) {
    spaces.old.SweepNext();
  }
  if (spaces.nursery.fresh_bytes() == 0) spaces.old.RestartSweep();
  heap_.plan->ReleaseAll();
  return TryTenured(request);
}

Allocator::Result Allocator::TryWithoutCollecting(const Request& request) {
  if (const Result object = TryTenured(request)) return object;
  if (path_.may_collect() && heap_.collector.IsDue({Demand::kNoRoom})) return {};
  return TryWithSmallerNursery(request);
}

size_t Allocator::CostOf(const Request& request) const {
  return request.is_large() ? heap_.spaces.large.CostOf(request.payload_bytes)
                            : kBlockCostBytes + heap_.spaces.budget.held_back();
}

Allocator::Result Allocator::TryWithSmallerNursery(const Request& request) {
  heap_.plan->SizeNursery(CostOf(request));
  return TryTenured(request);
}

Allocator::Result Allocator::TryTenured(const Request& request) {
  const auto attempt = [&] { return request.is_large() ? TryLarge(request) : TryOld(request); };
  if (const Result object = attempt()) return object;
  heap_.plan->provisioner().MakeAvailable(CostOf(request));
  return attempt();
}

Allocator::Result Allocator::TryLarge(const Request& request) {
  // If it survives it is scanned whole, which for a bigger one would stretch the pause.
  const size_t most_young_bytes = std::min(2 * kMiB, heap_.pacer.eden_cap());
  Spaces& spaces = heap_.spaces;
  path_.BeginPause();
  const std::optional<Object> object =
      spaces.large.Allocate(request.spec.id, request.payload_bytes);
  if (!object) return {};
  heap_.stats.allocated_bytes += request.bytes;
  LargePrefix& prefix = *LargePrefix::Of(*object);
  spaces.concurrent_marker.Hide(prefix);
  const Phase phase = heap_.collector.cycle().phase();
  const bool has_slots = !request.spec.element_fields.empty();
  if ((phase == Phase::kIdle || phase == Phase::kReleasing) && !heap_.plan->AllocatesOldInline() &&
      spaces.cards.young_filter().Passes(object->reference()) &&
      (request.bytes <= most_young_bytes || !has_slots)) {
    spaces.large.MakeYoung(prefix);
  }
  return *object;
}

Allocator::Result Allocator::TryOld(const Request& request) {
  OldSpace& old = heap_.spaces.old;
  const size_t bytes = request.bytes + request.spec.alignment - kWordBytes;
  // Closing a buffer makes good the barriers that its objects have missed. A test has few objects,
  // and wants Verify to find those.
  constexpr size_t kUnbufferedObjects = 256;
  const bool is_fixed = !request.may_move && !mutator_.member.state.checking &&
                        ++mutator_.unmoving_objects > kUnbufferedObjects;
  AllocationBuffer& buffer = is_fixed ? mutator_.member.fixed_buffer : buffer_;
  buffer.Close();
  // Staying with the last run's cursor, whatever its class, keeps neighbours together.
  Range run = old.ClaimAdjacent(buffer.size_class(), bytes);
  if (run.empty()) {
    buffer.set_size_class(SizeClassOf(bytes));
    run = old.ClaimInBlock(buffer.size_class(), bytes);
    if (run.empty()) {
      path_.BeginPause();
      run = old.Claim(buffer.size_class(), bytes, OldSpace::Source::kUnreserved);
      if (run.empty()) return {};
    }
  }
  const IncrementalCycle& cycle = heap_.collector.cycle();
  if (cycle.phase() != Phase::kIdle && !cycle.is_helped())
    run = OldSpace::Shorten(run, bytes);  // See kCycleChunkBytes.
  if ((Object::StartingAt(run.begin).reference() & (request.spec.alignment - 1)) != 0) {
    run = Range::Between(run.begin + kWordBytes, run.end());
  }
  const bool stays_open = is_fixed || heap_.plan->AllocatesOldInline();
  return Initialize(buffer, buffer.OpenOld(run, request.bytes, stays_open), request, stays_open);
}

}  // namespace tenure::internal
