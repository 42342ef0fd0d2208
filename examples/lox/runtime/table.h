// Hash tables in the heap, with linear probing. A null Table is an empty one. Keys are never
// removed, since Lox cannot remove a field, a method or a global.
#ifndef EXAMPLES_LOX_RUNTIME_TABLE_H_
#define EXAMPLES_LOX_RUNTIME_TABLE_H_

#include <cstddef>

#include "examples/lox/runtime/objects.h"

namespace lox {

// The index of the entry that has `key`, or of the free one where it belongs.
inline size_t Probe(const Table* table, const String* key) {
  const auto entries = Elements(table);
  const size_t mask = entries.size() - 1;
  size_t index = key->hash & mask;
  while (entries[index].key != key && entries[index].key != nullptr) index = (index + 1) & mask;
  return index;
}

// The value for `key`, or Absent.
inline Value Find(const Table* table, const String* key) {
  if (table == nullptr) return Value::Absent();
  const Table::Entry& entry = Elements(table)[Probe(table, key)];
  return entry.key == nullptr ? Value::Absent() : entry.value.get();
}

// The key whose value is `number`, or null. It reads the whole table.
const String* KeyOfNumber(const Table* table, size_t number);

// Sets `key`, and returns the table, which is a new one if it had to grow. May collect; returns
// null if the heap is full.
[[nodiscard]] Table* Put(Mutator& m, Table* table, String* key, Value value);

// May collect; returns null if the heap is full.
[[nodiscard]] Table* Clone(Mutator& m, Table* table);

// Put, for a table in a field of `holder`. Returns false if the heap is full.
template <class Holder>
[[nodiscard]] bool PutIn(Mutator& m, Holder* holder, Field<Table*> Holder::*field, String* key,
                         Value value) {
  const Local rooted(m, holder);  // Put may move it.
  Table* table = Put(m, holder->*field, key, value);
  if (table == nullptr) return false;
  m.Store(rooted, field, table);
  return true;
}

}  // namespace lox

#endif  // EXAMPLES_LOX_RUNTIME_TABLE_H_
