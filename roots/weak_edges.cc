#include "roots/weak_edges.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/slots.h"

namespace tenure::internal {
namespace {

Word& WordOf(const WeakSlot& weak) { return *static_cast<Word*>(weak.slot); }

}  // namespace

bool WeakEdges::Add(const WeakEdge& edge, Address owner) {
  if (entries_.size() == UINT32_MAX || !entries_.Resize(entries_.size() + 1)) return false;
  entries_[entries_.size() - 1] = {edge, owner, 0, 0, false};
  ++visits_;
  return true;
}

WeakEdges::Link& WeakEdges::BucketOf(Address key) {
  constexpr uint64_t kGoldenRatio = 0x9E37'79B9'7F4A'7C15;
  return buckets_[key * kGoldenRatio >> (64 - std::countr_zero(buckets_.size()))];
}

void WeakEdges::Push(Link& list, size_t index) {
  entries_[index].next = std::exchange(list, index + 1);
}

bool WeakEdges::GrowBuckets() {
  if (!buckets_.Resize(2 * std::bit_ceil(entries_.size()))) return false;
  std::fill(buckets_.begin(), buckets_.end(), 0);
  for (size_t index = 0; index < examined_; ++index) {
    if (entries_[index].awaited != 0) Push(BucketOf(entries_[index].awaited), index);
  }
  return true;
}

void WeakEdges::Wait(size_t index) {
  if (waiting_ == buckets_.size() && !GrowBuckets()) return Push(ready_, index);  // As if strong.
  Entry& entry = entries_[index];
  entry.awaited = encoding_.Decode(WordOf(entry.edge.key), entry.edge.key.kind);
  Push(BucketOf(entry.awaited), index);
  ++waiting_;
}

void WeakEdges::Wake(Address reference) {
  for (Link* link = &BucketOf(reference); *link != 0; ++visits_) {
    const size_t index = *link - 1;
    Entry& entry = entries_[index];
    if (entry.awaited != reference) {
      link = &entry.next;
      continue;
    }
    *link = entry.next;
    entry.awaited = 0;
    --waiting_;
    Push(ready_, index);
  }
}

void WeakEdges::TraceEphemerons(LateTrace& trace, const Liveness& liveness) {
  do {
    while (ready_ != 0) {
      Entry& entry = entries_[ready_ - 1];
      ready_ = entry.next;
      entry.is_settled = true;
      for (const WeakSlot& weak : {entry.edge.key, entry.edge.value}) {
        trace.Keep(&WordOf(weak), weak.kind, entry.owner);
      }
    }
    // Keys are examined only when nothing is grey, or one that was already visited could be missed.
    trace.Drain();
    for (; examined_ < entries_.size(); ++examined_) {
      const WeakEdge& edge = entries_[examined_].edge;
      if (edge.value.slot == nullptr) continue;
      if (Update(liveness, WordOf(edge.key), edge.key.kind)) {
        Push(ready_, examined_);
      } else {
        Wait(examined_);
      }
    }
  } while (ready_ != 0);
}

void WeakEdges::Settle(Clear when, LateTrace& trace, const Liveness& liveness) {
  for (Entry& entry : entries_) {
    const WeakEdge& edge = entry.edge;
    if (entry.is_settled || edge.when > when) continue;
    entry.is_settled = true;
    if (!Update(liveness, WordOf(edge.key), edge.key.kind)) {
      WordOf(edge.key) = edge.key.cleared;
      if (edge.value.slot != nullptr) WordOf(edge.value) = edge.value.cleared;
    } else if (entry.owner != 0 && IsYoung(liveness, WordOf(edge.key), edge.key.kind)) {
      trace.Remember(entry.owner);
    }
  }
}

size_t WeakEdges::Reset() {
  entries_.Clear();
  buckets_.Clear();
  examined_ = 0;
  waiting_ = 0;
  return std::exchange(visits_, 0);
}

}  // namespace tenure::internal
