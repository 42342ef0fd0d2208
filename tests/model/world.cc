#include "tests/model/world.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <thread>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "heap/create.h"
#include "heap/heap_impl.h"
#include "tests/model/failure.h"
#include "tests/model/native_slots.h"

namespace tenure::model {
namespace {

std::unique_ptr<Heap> CreateHeap(const Plan& plan) {
  auto heap = internal::CreateHeap(plan.options, plan.host, plan.environment);
  if (!heap.ok()) Fail(heap.status().ToString());
  return *std::move(heap);
}

AttachedMutator AttachTo(Heap& heap) {
  absl::StatusOr<AttachedMutator> mutator = heap.Attach();
  if (!mutator.ok()) Fail(mutator.status().ToString());
  return *std::move(mutator);
}

}  // namespace

Ground::Ground(const Plan& plan)
    : heap(CreateHeap(plan)), shapes(*heap, !plan.encoding.tags.empty()) {}

World::World(const Plan& plan, Choices& choices, Totals& totals, const Ground* shared)
    : plan_(plan),
      choices_(choices),
      totals_(totals),
      own_ground_(shared == nullptr ? std::make_unique<Ground>(plan) : nullptr),
      heap_(*(shared == nullptr ? *own_ground_ : *shared).heap),
      attached_(shared == nullptr ? nullptr : AttachTo(heap_)),
      mutator_(shared == nullptr ? &heap_.mutator() : attached_.get()),
      shapes_((shared == nullptr ? *own_ground_ : *shared).shapes, Owners::Release, &owners_,
              choices),
      comparer_(heap_, mutator_, events_, plan.shares_heap),
      finalizers_(mutator_, plan.has_finalizers),
      heap_limit_(*(plan.options.heap_limit && !plan.changes_limit ? plan.options : heap_.options())
                       .heap_limit),
      after_trace_(heap_.AddAfterTraceCallback(
          [](const Liveness& liveness, void* self) {
            static_cast<World*>(self)->AfterTrace(liveness);
          },
          this)),
      spine_(*mutator_, nullptr) {
  AddRootsOf(*mutator_);
  for (size_t i = 0; plan.has_raw_words && i < std::size(raw_words_); ++i) {
    const SlotKind kind =
        i == 0 || plan.encoding.tags.empty() ? SlotKind::kPointer : SlotKind::kTagged;
    AddRawRoots(*mutator_, kind, raw_words_[i], plan.host.exact_roots, choices,
                plan.encoding.address_mask, roots_);
  }
  AddSharedRoots(heap_, mutator_, SlotKind::kPointer, roots_);
  if (!plan.encoding.tags.empty()) AddSharedRoots(heap_, mutator_, SlotKind::kTagged, roots_);
}

World::~World() {
  spine_.Release(*mutator_);
  heap_.RemoveCallback(after_trace_);
  events_[kReleased] = owners_.releases();
  events_[kForcedCompletion] = heap_.stats().forced_completions;
  totals_.operations += operations_;
  auto& covered = totals_.covered[ModeName(*plan_.options.mode)];
  for (size_t event = 0; event < kEventCount; ++event)
    covered[kEventNames[event]] += events_[event];
}

Phase World::phase() const {
  using Real = internal::Phase;
  const Real real = internal::LockedHeap(*mutator_)->collector.cycle().phase();
  if (real == Real::kIdle || real == Real::kReleasing) return Phase::kIdle;
  if (real == Real::kMarking) return Phase::kMarking;
  return real == Real::kClearing ? Phase::kClearing : Phase::kSweeping;
}

void World::CountInPhase(const char* name, Phase phase, uint64_t count) {
  auto& covered = totals_.covered[ModeName(*plan_.options.mode)];
  for (size_t i = 0; i < (plan_.marks_in_steps() ? std::size(kPhaseSuffixes) : 1); ++i) {
    covered[absl::StrCat(name, kPhaseSuffixes[i])] += static_cast<Phase>(i) == phase ? count : 0;
  }
}

void World::AddRootsOf(Mutator& mutator) {
  AddOwnedRoots(mutator, SlotKind::kPointer, roots_);
  if (!plan_.encoding.tags.empty()) AddOwnedRoots(mutator, SlotKind::kTagged, roots_);
}

AttachedMutator World::Attach() {
  AttachedMutator mutator = AttachTo(heap_);
  mutator_ = mutator.get();
  AddRootsOf(*mutator);
  CountInPhase("attach", phase());
  return mutator;
}

void World::Detach(AttachedMutator mutator) {
  CountInPhase("detach", phase());
  std::erase_if(roots_, [&](const auto& stack) { return stack->owner() == mutator.get(); });
}

void World::AfterTrace(const Liveness& liveness) {
  if (open_scopes_ > 0) Fail("a collection ran inside a NoCollectScope");
  collected_ = true;
  queued_before_trace_ = std::exchange(queued_after_trace_, finalizers_.queued());
  events_[kReportedDead] += watch_list_.AfterTrace(liveness);
  const internal::Spaces& spaces = internal::MutatorImpl::HeapOf(*mutator_).spaces;
  const internal::PinnedObjects& pinned = spaces.pinned;
  Count(kCopiedTogether, spaces.parallel_scan.helpers_joined() != 0);
  Count(kScannedCardsTogether, spaces.parallel_scan.cards().was_helped());
  Count(kLeftInPlace, pinned.young_bytes() != 0);
  Count(kCemented, pinned.cemented_bytes() != 0);
  Count(kCementedDied, pinned.cemented_bytes() < cemented_bytes_);
  cemented_bytes_ = pinned.cemented_bytes();
  Count(kStoppedAtSafepoint, pollers_ > 0);
  Count(kInterrupted, plan_.shares_heap && std::this_thread::get_id() != first_thread_);
}

Node* World::Allocate(const Shape& shape, size_t length) {
  return Adopt(Expect(shape, length), mutator_->Allocate(shape.type, length));
}

Node* World::Adopt(Node& node, void* object) {
  CountOperation();
  if (object == nullptr) {
    if (!plan_.tight() && !OverflowsHalf(node)) {
      Fail("a roomy heap had no room for " + node.Describe());
    }
    Count(kOutOfMemory);
    Compare();
    return nullptr;
  }
  if (collected_) {
    Compare(&node, WordOf(object));
  } else {
    comparer_.Newborn(node, WordOf(object));
  }
  Welcome(node);
  return &node;
}

// In `semispace`, a fixed nursery is all the room that movable objects have.
bool World::OverflowsHalf(const Node& node) const {
  if (plan_.options.mode != Mode::kSemispace) return false;
  if (plan_.shares_heap) return plan_.options.nursery.has_value();
  return collected_ && heap_.stats().live_bytes + kWordBytes * (1 + node.cells.size()) >
                           plan_.options.nursery.value_or(SIZE_MAX);
}

void World::Welcome(Node& node) {
  const TypeSpec& spec = node.shape->spec;
  allocated_bytes_ += kWordBytes + node.bytes;
  work_ += 2 * node.cells.size();
  Count(kEmptyObject, node.bytes == 0);
  Count(kLargestSmallObject, node.bytes == kLargestSmallBytes);
  Count(kSmallestLargeObject, node.bytes == kLargestSmallBytes + 1);
  Count(kAlignedObject, spec.alignment == 16);
  const auto& member = internal::MutatorImpl::Of(*mutator_).member;
  Count(kChangedHoles,
        member.buffer.has_changed_holes() || member.fixed_buffer.has_changed_holes());
  if (node.space == Space::kOld && !spec.non_moving && !plan_.tight()) {
    Count(kSpilled, open_scopes_ > 0);
    Count(kBornOld, open_scopes_ == 0 && !plan_.options.nursery.has_value());
  }

  std::unique_ptr<NativeSlots> native;
  if (node.shape->is_traced()) {
    native = std::make_unique<NativeSlots>(choices_.From(roots_)->kind());
    node.native = native.get();
    WriteRaw(node, Traced::kNativeWord, WordOf(node.native));
    if (spec.release != nullptr) owners_.Add(node, std::exchange(native, nullptr));
  }
  if (native != nullptr || choices_.OneIn(plan_.watch_one_in)) Watch(node, std::move(native));
}

void World::Watch(Node& node, std::unique_ptr<NativeSlots> native) {
  if (node.reported != Node::kUnwatched) return;
  const SlotKind kind = choices_.From(roots_)->kind();
  watch_list_.Add(Refer(&node, kind), kind, std::move(native));
}

Cell World::Refer(Node* node, SlotKind kind) {
  return {kind == SlotKind::kPointer ? 0 : choices_.From(plan_.encoding.reference_bits), node};
}

void World::Store(Node& holder, size_t word, const Cell& value) {
  CountOperation();
  holder.cells[word] = value;
  if (value.target != nullptr && value.target->space == Space::kYoung) {
    Count(kOldToYoung, holder.space == Space::kOld);
    Count(kLargeToYoung, holder.space == Space::kLarge);
  }
  if (plan_.environment.helpers_go_first)
    Count(kStoredBesideMarker,
          internal::LockedHeap(*mutator_)->spaces.concurrent_marker.has_marker());
  if (plan_.host.skips_barriers) return Poke(holder.AddressOf(word), value.word());
  WithKind(KindOf(holder.shape->UseOf(word)), value.word(),
           [&]<class V>(V typed) { mutator_->StoreAt(As<V>(holder.AddressOf(word)), typed); });
}

void World::WriteRaw(Node& holder, size_t word, Word bits) {
  const size_t bytes = holder.BytesIn(word);
  if (bytes == kWordBytes) {
    Poke(holder.AddressOf(word), bits);
  } else {
    bits &= (Word{1} << 8 * bytes) - 1;
    Poke(holder.AddressOf(word), bits, bytes);
  }
  holder.cells[word] = {bits, nullptr};
}

void World::SetSpine(Node* node) {
  CountOperation();
  spine_node_ = node;
  spine_.Set(*mutator_, As(Cell{0, node}.word()));
}

void World::SetFiber(Node* node) {
  CountOperation();
  fiber_ = node;
  mutator_->SetRunningFiber(As(Cell{0, node}.word()));
}

void World::DropRoots(size_t one_in) {
  if (fiber_ != nullptr && choices_.OneIn(one_in)) SetFiber(nullptr);
  for (const auto& stack : roots_) {
    if (!stack->IsOpenTo(*mutator_)) continue;
    for (size_t i = 0; i < stack->cells().size(); ++i) {
      if ((stack->cells()[i].target == nullptr && !stack->is_inexact()) || !choices_.OneIn(one_in))
        continue;
      stack->Set(i, {});
      CountOperation();
    }
  }
}

void World::Pin(Node& node) {
  CountOperation();
  if (WordOf(mutator_->Pin(As(node.address))) != node.address) Fail("Pin moved " + node.Describe());
  Count(kPinnedYoung, node.space == Space::kYoung);
  pinned_.push_back(&node);
}

void World::Unpin(size_t index) {
  CountOperation();
  mutator_->Unpin(As(pinned_[index]->address));
  pinned_.erase(pinned_.begin() + static_cast<ptrdiff_t>(index));
}

bool World::SetLimit(size_t bytes) {
  const size_t before = heap_limit();
  const bool changed = heap_.SetLimit(bytes).ok();
  heap_limit_ = *heap_.options().heap_limit;
  if (heap_limit() != (changed ? bytes : before) || (bytes >= before && !changed)) {
    Fail(absl::StrCat("SetLimit went wrong, from ", before, " to ", bytes));
  }
  highest_limit_ = std::max(highest_limit_, heap_limit());
  return changed;
}

void World::Collect(Collection collection) {
  CountOperation();
  queued_after_trace_ = finalizers_.queued();
  const uint64_t helped = traces_by_helpers;
  const bool allowed = open_scopes_ == 0;
  const auto large_bytes = [&] {
    return internal::LockedHeap(*mutator_)->spaces.large.occupied_bytes();
  };
  const size_t large_bytes_before = phase() == Phase::kIdle ? large_bytes() : 0;
  const uint64_t majors = heap_.stats().major_collections;
  if (mutator_->Collect(collection) != allowed) Fail("Collect returned the wrong answer");
  if (!allowed) return;
  if (collection == Collection::kIncremental && plan_.marks_in_steps()) {
    if (phase() == Phase::kIdle) Fail("Collect did not begin a cycle");
    return CompareIfCollected();
  }
  if (!collected_) Fail("Collect did not run the after-trace callback");
  if (collection == Collection::kMinor && plan_.options.mode == Mode::kGenerational) {
    Count(kLargeDiedYoung, large_bytes() < large_bytes_before && phase() == Phase::kIdle &&
                               heap_.stats().major_collections == majors);
    return Compare();
  }
  Count(kHelpedInPause, traces_by_helpers != helped);
  CompareAfterMajor();
}

bool World::is_exact() const {
  return plan_.host.exact_roots && std::ranges::none_of(roots_, &RootStack::is_inexact);
}

// Ending a cycle first may have queued finalizers, which were then roots for the last trace.
void World::CompareAfterMajor() {
  if (phase() != Phase::kIdle) Fail("a cycle outlasted a major collection");
  if (!is_exact()) return Compare();
  Compare(nullptr, 0, queued_before_trace_ == 0 ? Certainty::kExact : Certainty::kMajor);
  watch_list_.ExpectOnlyReachable();
  owners_.ExpectOnlyReachable();
}

bool World::Step(std::chrono::nanoseconds time) {
  CountOperation();
  const Phase before = phase();
  const uint64_t helped = traces_by_helpers;
  const uint64_t releases = owners_.releases();
  const size_t queued = finalizers_.queued();
  const bool has_more = mutator_->CollectFor(time);
  if (open_scopes_ > 0 || !plan_.marks_in_steps()) {
    if (has_more || collected_ || phase() != before) Fail("CollectFor worked where it must not");
    return false;
  }
  if (!has_more && phase() != Phase::kIdle) Fail("CollectFor denied that work is left");
  work_ += plan_.options.check ? 200 + live_bytes() / kWordBytes : 20;
  Count(kHelpedInStep, traces_by_helpers != helped);
  Count(kReleasedInSteps, before == Phase::kClearing && owners_.releases() != releases);
  Count(kQueuedByCycle, finalizers_.queued() > queued);
  Count(kSuspendedWhileMarking,
        before == Phase::kMarking && std::ranges::any_of(roots_, &RootStack::suspended));
  return has_more;
}

void World::CollectFor(std::chrono::nanoseconds time) {
  const uint64_t compacted = events_[kCompacted];
  Step(time);
  CompareIfCollected();
  Count(kCompactedInSteps, events_[kCompacted] != compacted);
}

void World::StepTowards(Phase goal) {
  if (open_scopes_ > 0) return;
  // The checker may walk the heap at every step.
  size_t steps = plan_.options.check ? 100 : 20'000;
  while (steps-- > 0 && phase() != Phase::kIdle && phase() < goal) CollectFor({});
}

void World::CollectQuietly() {
  // What is promoted during a cycle is kept, so nothing may be young.
  for (int age = 0; age < 2 && plan_.options.mode == Mode::kGenerational; ++age)
    Collect(Collection::kMinor);
  Collect(Collection::kIncremental);
  const std::chrono::nanoseconds time(choices_.Scaled(live_bytes()));
  for (size_t steps = 0; Step(time); ++steps) {
    if (steps == 10'000'000) Fail("a cycle does not end");
  }
  if (!collected_) Fail("a cycle did not run the after-trace callback");
  CompareAfterMajor();
  Count(kQuietCycle);
}

void World::CompareIfJudged() {
  if (!plan_.has_finalizers || phase() != Phase::kMarking) return;
  const bool is_judging = internal::LockedHeap(*mutator_)->roots.finalizers().is_judging();
  if (is_judging || finalizers_.ever_queued() != queued_at_comparison_) Compare();
}

void World::Compare(Node* result, Word address, Certainty certainty) {
  comparer_.Begin(collected_ && plan_.options.mode != Mode::kMarkSweep);
  // First, while their nodes still have the addresses that were promised.
  for (size_t i = 0; i < pinned_.size(); ++i)
    comparer_.Root("pin", i, {0, pinned_[i]}, pinned_[i]->address);
  if (result != nullptr) comparer_.Root("the result of a call", 0, {0, result}, address);
  comparer_.Root("the spine", 0, {0, spine_node_}, WordOf(spine_.Get(*mutator_)));
  comparer_.Root("the running fiber", 0, {0, fiber_}, WordOf(mutator_->running_fiber()));
  for (const auto& stack : roots_) {
    for (size_t i = 0; i < stack->cells().size(); ++i) {
      comparer_.Root(stack->name(), i, stack->cells()[i], stack->Read(i));
    }
    Count(kSuspendedCollection, collected_ && stack->suspended());
  }
  comparer_.Trace();
  finalizers_.Compare(comparer_, certainty);
  queued_at_comparison_ = finalizers_.ever_queued();
  comparer_.Finish(certainty);
  graph_.Sweep(comparer_.number());

  totals_.collections += collected_;
  totals_.objects_compared += comparer_.live_objects();
  ChargeForWalk(collected_ && plan_.options.check ? 8 : 1);
  collected_ = false;
}

void World::Audit() {
  if (!can_verify()) return;
  for (const Finding& finding : heap_.Verify()) {
    if (plan_.raw_decoys && finding.kind == Finding::Kind::kUndeclaredReference) continue;
    Fail("the verifier found: " + finding.message);
  }
  const Stats stats = heap_.stats();
  const size_t limit = heap_limit();
  if (stats.committed_bytes > limit || stats.peak_committed_bytes > highest_limit_) {
    Fail(absl::StrCat("the heap committed ", stats.committed_bytes, " bytes, and at its peak ",
                      stats.peak_committed_bytes, ", under a limit of ", limit));
  }
  if (stats.external_bytes != owners_.external_bytes()) Fail("external bytes were miscounted");
  ChargeForWalk(2);
}

void World::ChargeForWalk(uint64_t times) {
  work_ += times * (1500 + 30 * comparer_.live_objects() + live_bytes() / kWordBytes);
}

}  // namespace tenure::model
