#include "examples/lox/runtime/table.h"

#include <cstddef>

#include "examples/lox/runtime/objects.h"

namespace lox {
namespace {

constexpr size_t kFirstCapacity = 4;

bool HasRoomFor(const Table* table, const String* key) {
  if (table == nullptr) return false;
  return table->count < Elements(table).size() / 4 * 3 || !Find(table, key).IsAbsent();
}

// Stores never collect, so raw pointers are enough here.
void Insert(Mutator& m, Table* table, String* key, Value value) {
  Table::Entry& entry = Elements(table)[Probe(table, key)];
  if (entry.key == nullptr) {
    m.Store(entry.key, key);
    ++table->count;
  }
  m.Store(entry.value, value);
}

}  // namespace

const String* KeyOfNumber(const Table* table, size_t number) {
  if (table == nullptr) return nullptr;
  const Value wanted = Value::Number(static_cast<double>(number));
  for (const Table::Entry& entry : Elements(table)) {
    if (entry.key != nullptr && entry.value.get().Equals(wanted)) return entry.key;
  }
  return nullptr;
}

Table* Put(Mutator& m, Table* table, String* key, Value value) {
  if (HasRoomFor(table, key)) {
    Insert(m, table, key, value);
    return table;
  }

  // All three are needed after the allocation, which may move them.
  const Local old(m, table);
  const Local rooted_key(m, key);
  const Local rooted_value(m, value);
  auto* grown = m.NewArray<Table>(table == nullptr ? kFirstCapacity : 2 * Elements(table).size());
  if (grown == nullptr) return nullptr;
  if (old != nullptr) {
    for (const Table::Entry& entry : Elements(old)) {
      if (entry.key != nullptr) Insert(m, grown, entry.key, entry.value);
    }
  }
  Insert(m, grown, rooted_key, rooted_value);
  return grown;
}

Table* Clone(Mutator& m, Table* table) {
  const Local original(m, table);
  const size_t capacity = Elements(original).size();
  auto* copy = m.NewArray<Table>(capacity, original->count);
  if (copy == nullptr) return nullptr;
  // Not memcpy: a new object is not always young, so it needs the barrier like any other.
  m.Copy(Elements(copy).data(), Elements(original).data(), capacity);
  return copy;
}

}  // namespace lox
