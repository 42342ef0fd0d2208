#include "roots/handle_table.h"

#include <vector>

#include "core/slots.h"

namespace tenure::internal {

uint64_t HandleTable::Add(Word word, SlotKind kind) {
  if (free_.empty()) {
    free_.push_back(entries_.size());
    // Starting from the table's own address tells one heap's handles from another's.
    entries_.push_back({.generation = static_cast<uint32_t>(AddressOf(this) / kWordBytes) | 1});
  }
  const uint32_t index = free_.back();
  free_.pop_back();
  entries_[index].kind = kind;
  const uint64_t id = uint64_t{entries_[index].generation} << 32 | index;
  Set(id, word);
  return id;
}

void HandleTable::Set(uint64_t id, Word word) {
  Entry& entry = entries_[IndexOf(id)];
  entry.word = word;
  if (!entry.recent) recent_.push_back(IndexOf(id));
  entry.recent = true;
}

void HandleTable::Release(uint64_t id) {
  Entry& entry = entries_[IndexOf(id)];
  entry.word = 0;
  if (++entry.generation == 0) entry.generation = 1;  // Zero is the empty Handle's.
  free_.push_back(IndexOf(id));
}

void HandleTable::TraceAll(Tracer& tracer) {
  for (Entry& entry : entries_) {
    if (entry.word != 0) TraceSlots(tracer, &entry.word, 1, entry.kind, "Handle");
  }
}

void HandleTable::TraceNext(Tracer& tracer, size_t count) {
  for (; count != 0 && is_passing(); --count) {
    Entry& entry = entries_[--unpassed_];
    TraceSlots(tracer, &entry.word, 1, entry.kind, "Handle");
  }
}

void HandleTable::TraceRecent(Tracer& tracer) {
  for (const uint32_t index : recent_) {
    TraceSlots(tracer, &entries_[index].word, 1, entries_[index].kind, "Handle");
  }
}

void HandleTable::ForgetOld(const Liveness& liveness) {
  std::erase_if(recent_, [&](uint32_t index) {
    Entry& entry = entries_[index];
    entry.recent = IsYoung(liveness, entry.word, entry.kind);
    return !entry.recent;
  });
}

}  // namespace tenure::internal
