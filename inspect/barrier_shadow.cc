#include "inspect/barrier_shadow.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/slots.h"
#include "platform/sanitizer_stack.h"

namespace tenure::internal {
namespace {

// A program may call Retrace after each append to a huge buffer. So tracing is rationed: this much
// at any time, and so much more for each allocation.
constexpr size_t kFreeReferences = 256;
constexpr size_t kReferencesPerAllocation = 16;

// Calls `function(slot, kind)` for each listed slot.
template <class Function>
[[gnu::always_inline]] inline void ForEachSlot(const TypeTable& types, Object object,
                                               Function function) {
  struct {
    void Pointer(Word* slot) { function(AddressOf(slot), SlotKind::kPointer); }
    void Tagged(Word* slot) { function(AddressOf(slot), SlotKind::kTagged); }
    Function function;
  } visitor{function};
  if (object.small_bytes() == 0 || !VisitShape(types.shapes()[object.type()], object, visitor)) {
    VisitPart(types, object, {object.start(), object.bytes()}, visitor);
  }
}

auto ReportOf(Object owner, const TypeSpec& spec) {
  return [owner, &spec](Tracer& tracer) {
    CallTrace(spec.trace, owner.payload(), tracer, spec.trace_context);
  };
}

auto ReportOf(const RangeRecord& range) {
  return [&range](Tracer& tracer) {
    TraceSlots(tracer, range.begin, std::max(*range.top, range.begin) - range.begin, range.kind,
               nullptr);
  };
}

}  // namespace

Origin BarrierShadow::OriginOf(Object object) const {
  const Word word = words_.Get(object.start());
  return {word >> AllocationSites::kSiteBits,
          static_cast<uint32_t>(word % (1 << AllocationSites::kSiteBits))};
}

// The verifier has more to say of any other pointer into the heap.
bool BarrierShadow::IsReference(Address reference) const {
  bool is_found = false;
  view_.ForEachObjectAround(RoundDown(reference, kWordBytes), [&](Object object) {
    is_found = is_found || object.reference() == reference;
  });
  return is_found && !view_.IsCondemned(reference);
}

void BarrierShadow::ShadowSlots(Object object) {
  ForEachSlot(view_.types, object,
              [this](Address slot, SlotKind /*kind*/) { words_.Set(slot, *At(slot)); });
}

// A callback's slots inside its object have shadows too, which must not outlast their targets.
void BarrierShadow::ShadowAfresh(Object object) {
  if (view_.types.spec(object.type()).trace != nullptr) {
    for (size_t offset = kWordBytes; offset < object.bytes(); offset += kWordBytes)
      words_.Set(object.start() + offset, 0);
  }
  ShadowSlots(object);
}

// A running fiber's slots are left out, since it will need Retrace when it stops.
void BarrierShadow::Learn(Known& known, Report report, RunningSlots* running) const {
  known.references.clear();
  known.places.clear();
  known.is_trusted = false;
  known.has_places = true;
  ReferenceLister lister(
      view_.encoding, [&](Address slot, Address reference, const char* /*name*/, size_t /*index*/) {
        if (running != nullptr && running->Contains(slot)) return;
        known.references.push_back(reference);
        if (!keeps_places_.empty()) known.places.emplace_back(slot, reference);
      });
  report(lister);
}

void BarrierShadow::NoteAllocated(Object object, uint32_t site, bool is_constructed,
                                  bool may_trace) {
  words_.Set(object.start(), ++last_serial_ << AllocationSites::kSiteBits | site);
  ShadowAfresh(object);
  const TypeSpec& spec = view_.types.spec(object.type());
  if (spec.trace == nullptr) return;
  Known& known = owners_[object.start()] = {};
  if (!is_constructed) return;
  may_trace ? Learn(known, ReportOf(object, spec), nullptr) : NoteRetrace(object);
}

void BarrierShadow::NoteStore(Address slot, Word word, SlotKind kind, Address carded) {
  const Address reference = view_.encoding.Decode(word, kind);
  if (carded == slot) {
    if (words_.Covers(slot)) return words_.Set(slot, word);
    stores_[slot] = {.reference = reference};
    return;
  }
  if (!words_.Covers(carded)) return NoteUnownedStore(slot);
  const Object owner = Object::StartingAt(carded);
  if (Range{carded, owner.bytes()}.Contains(slot)) words_.Set(slot, word);
  stores_[slot] = {.reference = reference, .owner = owner.reference()};
  if (reference != 0) owners_[carded].references.push_back(reference);
}

void BarrierShadow::NoteKeepsPlaces(Object owner) {
  if (!words_.Covers(owner.start()) || !keeps_places_.insert(owner.type()).second ||
      keeps_places_.size() != 1)
    return;
  for (auto& [start, known] : owners_) known.has_places = false;
}

void BarrierShadow::NoteWords(Range written) {
  if (!words_.Covers(written.begin)) return;
  for (Address slot = written.begin; slot < written.end(); slot += kWordBytes)
    words_.Set(slot, *At(slot));
}

void BarrierShadow::NoteRetrace(Object owner) {
  if (!words_.Covers(owner.start()) || view_.types.spec(owner.type()).trace == nullptr) return;
  if (!std::exchange(owners_[owner.start()].is_trusted, true)) retraced_.push_back(owner.start());
}

void BarrierShadow::EndRetraces() {
  trace_credit_ += kReferencesPerAllocation;
  if (retraced_.empty()) return;
  std::erase_if(retraced_, [&](Address start) {
    Known& known = owners_[start];
    if (known.references.size() > kFreeReferences + trace_credit_) return false;
    const Object owner = Object::StartingAt(start);
    Learn(known, ReportOf(owner, view_.types.spec(owner.type())), nullptr);
    trace_credit_ = Excess(trace_credit_, Excess(known.references.size(), kFreeReferences));
    return true;
  });
}

void BarrierShadow::NoteSuspended(RangeRecord& range) {
  Suspended& suspended = ranges_[&range];
  suspended.serial = ++last_serial_;
  Learn(suspended.known, ReportOf(range), nullptr);
}

RangeRecord* BarrierShadow::RangeWith(uint64_t serial) const {
  for (const auto& [range, suspended] : ranges_) {
    if (suspended.serial == serial) return range;
  }
  return nullptr;
}

Address BarrierShadow::WrongOwnerOf(Address slot) const {
  const auto store = stores_.find(slot);
  return store != stores_.end() ? store->second.owner : 0;
}

void BarrierShadow::FindUnknown(Known& known, Report report, Miss miss, RunningSlots* running,
                                MissVisitor visit) {
  if (known.is_trusted) return;
  // Most report just what they did before. StoreAt vouches for a reference wherever it has gone
  // since.
  std::vector<Address>& references = known.references;
  const size_t count = references.size();
  size_t next = 0;
  bool is_changed = false;
  ReferenceLister comparer(
      view_.encoding, [&](Address slot, Address reference, const char* /*name*/, size_t /*index*/) {
        if (next < count && references[next] == reference) {
          ++next;
          return;
        }
        is_changed = true;
        const auto store = stores_.find(slot);
        if (store != stores_.end() && store->second.owner == 0)
          references.push_back(store->second.reference);
        if (words_.Covers(slot))
          references.push_back(words_.Get(slot) & view_.encoding.address_mask());
      });
  report(comparer);
  if (!is_changed) return;
  // A callback may report a word of its own object through a temporary.
  for (size_t offset = kWordBytes; miss.holder && offset < miss.holder->bytes();
       offset += kWordBytes) {
    references.push_back(words_.Get(miss.holder->start() + offset) & view_.encoding.address_mask());
  }
  std::ranges::sort(references);
  references.erase(std::unique(references.begin(), references.end()), references.end());
  ReferenceLister finder(
      view_.encoding, [&](Address slot, Address reference, const char* name, size_t index) {
        if (std::ranges::binary_search(references, reference) || !IsReference(reference) ||
            (running != nullptr && running->Contains(slot))) {
          return;
        }
        miss.slot = slot;
        miss.reference = reference;
        miss.field = name != nullptr ? name : "";
        miss.index = index;
        miss.wrong_owner = WrongOwnerOf(slot);
        if (miss.holder && miss.wrong_owner == miss.holder->reference()) miss.wrong_owner = 0;
        visit(miss);
      });
  report(finder);
}

// A callback's own variables have no place, and a reference that is not known is reported already.
void BarrierShadow::FindMoved(Known& known, Report report, Miss miss, RunningSlots& running,
                              MissVisitor visit) {
  if (known.is_trusted || !known.has_places) return;
  std::ranges::sort(known.places);
  std::vector<Address> references = known.references;
  std::ranges::sort(references);
  constexpr size_t kMostFrameBytes = 64 * kKiB;
  const Range frames{AddressOf(__builtin_frame_address(0)) - kMostFrameBytes, kMostFrameBytes};
  ReferenceLister finder(
      view_.encoding, [&](Address slot, Address reference, const char* name, size_t index) {
        const auto store = stores_.find(slot);
        if (std::ranges::binary_search(known.places, std::pair(slot, reference)) ||
            (store != stores_.end() && store->second.reference == reference) ||
            !std::ranges::binary_search(references, reference) || words_.Covers(slot) ||
            frames.Contains(slot) || IsOnSanitizerStack(At(slot)) || running.Contains(slot) ||
            !IsReference(reference)) {
          return;
        }
        miss.slot = slot;
        miss.reference = reference;
        miss.field = name != nullptr ? name : "";
        miss.index = index;
        visit(miss);
      });
  report(finder);
}

void BarrierShadow::FindMisses(Object holder, RunningSlots& running, MissVisitor visit) {
  ForEachSlot(view_.types, holder, [&](Address slot, SlotKind kind) {
    if (*At(slot) == words_.Get(slot)) [[likely]] {
      return;
    }
    // A change of the tag alone needs no barrier.
    const Address reference = view_.encoding.Decode(*At(slot), kind);
    if (reference == view_.encoding.Decode(words_.Get(slot), kind) || !IsReference(reference))
      return;
    ForEachListedSlot(holder, view_.types.spec(holder.type()), {slot, kWordBytes},
                      [&](const Word* /*slot*/, const FieldSpec& field, size_t index) {
                        const Address owner = WrongOwnerOf(slot);
                        visit({holder, nullptr, OriginOf(holder), slot, reference, true, field.name,
                               index, owner != holder.reference() ? owner : 0});
                      });
  });
  if (view_.types.shapes()[holder.type()].form != Shape::Form::kGeneral) return;
  const TypeSpec& spec = view_.types.spec(holder.type());
  const auto runs_it = [&](const MutatorRoots* mutator) {
    return mutator->state().fiber == holder.payload();
  };
  if (spec.trace == nullptr || std::ranges::any_of(roots_.mutators(), runs_it)) return;
  const Miss miss{.holder = holder, .origin = OriginOf(holder)};
  FindUnknown(owners_[holder.start()], ReportOf(holder, spec), miss, &running, visit);
  if (keeps_places_.contains(spec.id))
    FindMoved(owners_[holder.start()], ReportOf(holder, spec), miss, running, visit);
}

void BarrierShadow::FindMisses(RangeRecord& range, MissVisitor visit) {
  const auto entry = ranges_.find(&range);
  if (entry == ranges_.end()) return;
  RunningSlots running(roots_);  // Ranges may overlap.
  FindUnknown(entry->second.known, ReportOf(range),
              {.range = &range, .origin = {entry->second.serial}}, &running, visit);
}

void BarrierShadow::FindMisses(MissVisitor visit) {
  RunningSlots running(roots_);
  view_.ForEachObject([&](Object object) { FindMisses(object, running, visit); });
  for (auto& [range, suspended] : ranges_) {
    FindUnknown(suspended.known, ReportOf(*range), {.range = range, .origin = {suspended.serial}},
                &running, visit);
  }
}

void BarrierShadow::ForgetCondemned() {
  std::erase_if(retraced_, [&](Address start) {
    return view_.IsCondemned(Object::StartingAt(start).reference());
  });
  absl::erase_if(stores_, [&](const auto& store) {
    return store.second.owner != store.first && view_.IsCondemned(store.second.owner);
  });
}

void BarrierShadow::Renew() {
  renewed_at_ = last_serial_;
  owners_.clear();
  stores_.clear();
  retraced_.clear();
  RunningSlots running(roots_);
  view_.ForEachObject([&](Object object) {
    if (view_.types.shapes()[object.type()].form != Shape::Form::kGeneral)
      return ShadowSlots(object);
    ShadowAfresh(object);
    const TypeSpec& spec = view_.types.spec(object.type());
    if (spec.trace != nullptr) Learn(owners_[object.start()], ReportOf(object, spec), &running);
  });
  for (auto& [range, suspended] : ranges_) Learn(suspended.known, ReportOf(*range), nullptr);
  const auto overlap = [](Range a, Range b) { return a.begin < b.end() && b.begin < a.end(); };
  words_.Trim([&](Range chunk) {
    const Nursery& nursery = view_.nursery;
    return overlap(chunk, view_.old.extent()) || overlap(chunk, view_.large.extent()) ||
           overlap(chunk, nursery.eden().used()) || overlap(chunk, nursery.survivors().used()) ||
           !nursery.pinned().Overlapping(chunk).empty();
  });
}

}  // namespace tenure::internal
