#include "examples/lox/runtime/weak_map.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "examples/lox/runtime/objects.h"
#include "examples/lox/runtime/runtime.h"
#include "examples/lox/runtime/value.h"

namespace lox {
namespace {

constexpr size_t kLeastCapacity = 4;

size_t Capacity(const WeakMap* map) {
  return map->buckets == nullptr ? 0 : Elements(map->buckets).size();
}

Field<WeakEntry*>& BucketOf(WeakBuckets* buckets, uint32_t hash) {
  return Elements(buckets)[hash & (Elements(buckets).size() - 1)];
}

// The link that points at the entry for `key`, or null. It is good until the next allocation.
Field<WeakEntry*>* FindLink(Mutator& m, const WeakMap* map, Value key) {
  if (map->count == 0) return nullptr;
  Field<WeakEntry*>* link = &BucketOf(map->buckets, HashOf(m, key));
  for (; *link != nullptr; link = &(*link)->next) {
    if (m.LoadWeak((*link)->key, Value::Absent()).Equals(key)) return link;
  }
  return nullptr;
}

void Link(Mutator& m, WeakBuckets* buckets, WeakEntry* entry) {
  Field<WeakEntry*>& bucket = BucketOf(buckets, entry->hash);
  m.Store(entry->next, bucket);
  m.Store(bucket, entry);
}

void Unlink(Mutator& m, WeakMap* map, Field<WeakEntry*>& link) {
  m.Store(link, link->next);
  --map->count;
}

// The collector clears an entry whose key has died, but leaves it in its chain.
void DropDeadEntries(Mutator& m, WeakMap* map) {
  for (size_t i = 0, capacity = Capacity(map); i < capacity; ++i) {
    for (Field<WeakEntry*>* link = &Elements(map->buckets)[i]; *link != nullptr;) {
      if (m.LoadWeak((*link)->key, Value::Absent()).IsAbsent()) {
        Unlink(m, map, *link);
      } else {
        link = &(*link)->next;
      }
    }
  }
}

// Leaves the map at most half full, and not far too large.
bool Resize(Mutator& m, const Local<WeakMap*>& map) {
  const size_t old_capacity = Capacity(map);
  const size_t capacity = std::bit_ceil(std::max(kLeastCapacity, 2 * map->count));
  if (capacity <= old_capacity && capacity > old_capacity / 4) return true;
  auto* buckets = m.NewArray<WeakBuckets>(capacity);
  if (buckets == nullptr) return false;
  for (size_t i = 0; i < old_capacity; ++i) {
    for (WeakEntry* entry = Elements(map->buckets)[i]; entry != nullptr;) {
      WeakEntry* next = entry->next;
      Link(m, buckets, entry);
      entry = next;
    }
  }
  m.Store(map->buckets, buckets);
  return true;
}

bool Add(Runtime& runtime, const Local<WeakMap*>& map, const Local<Value>& key,
         const Local<Value>& value) {
  Mutator& m = runtime.mutator();
  // Either event has paid for a walk: filling up took insertions, and a major collection has just
  // visited every entry. Without the second, dead entries could fill a small heap first.
  if (map->count >= Capacity(map) || map->swept_at != runtime.major_collections()) {
    map->swept_at = runtime.major_collections();
    DropDeadEntries(m, map);
    if (!Resize(m, map)) return false;
  }
  auto* entry = m.New<WeakEntry>(key, value, HashOf(m, key), HasIdentity(key));
  if (entry == nullptr) return false;
  Link(m, map->buckets, entry);
  ++map->count;
  return true;
}

}  // namespace

uint32_t HashOf(Mutator& m, Value value) {
  if (HasIdentity(value)) return m.IdentityHash(value.As<void>());
  // A string may die and be made again, so its hash has to come from its text.
  uint64_t bits = value.Is<String>() ? value.As<String>()->hash : value.bits();
  if (value.Equals(Value::Number(0))) bits = 0;  // -0 too.
  // Small integers differ only in a double's top bits.
  return (bits ^ bits >> 32) * 0x9E37'79B9'7F4A'7C15 >> 37;
}

Value Find(Mutator& m, const WeakMap* map, Value key) {
  const Field<WeakEntry*>* link = FindLink(m, map, key);
  return link == nullptr ? Value::Nil() : m.LoadWeak((*link)->value, Value::Nil());
}

bool Put(Runtime& runtime, WeakMap* map, Value key, Value value) {
  Mutator& m = runtime.mutator();
  if (Field<WeakEntry*>* link = FindLink(m, map, key)) {
    if (value.IsNil()) {
      Unlink(m, map, *link);
    } else {
      m.StoreIn(link->get(), (*link)->value, value);
    }
    return true;
  }
  if (value.IsNil()) return true;

  const Local rooted_map(m, map);
  const Local rooted_key(m, key);
  const Local rooted_value(m, value);
  if (Add(runtime, rooted_map, rooted_key, rooted_value)) return true;
  // The allocation that failed collected, which may have left dead entries to drop.
  return Add(runtime, rooted_map, rooted_key, rooted_value);
}

}  // namespace lox
