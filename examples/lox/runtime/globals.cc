#include "examples/lox/runtime/globals.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "examples/lox/runtime/objects.h"
#include "examples/lox/runtime/table.h"
#include "tenure/heap.h"

namespace lox {

Globals::Globals(tenure::Heap& heap)
    : heap_(heap),
      m_(heap.mutator()),
      indices_(m_, nullptr),
      callback_(heap.AddRootCallback(
          "globals",
          [](tenure::Tracer& tracer, void* self) {
            tracer.Visit(static_cast<Globals*>(self)->values_, "values");
          },
          this)) {}

Globals::~Globals() {
  heap_.RemoveCallback(callback_);
  indices_.Release(m_);
}

std::optional<int32_t> Globals::IndexOf(String* name) {
  const Table* known = indices_.Get(m_);
  if (const Value index = Find(known, name); !index.IsAbsent()) {
    return static_cast<int32_t>(index.number());
  }
  const int32_t index = known == nullptr ? 0 : known->count;

  const Local rooted_name(m_, name);  // Reserve may move it, and the table too.
  if (!Reserve(index + 1)) return std::nullopt;
  Table* table = Put(m_, indices_.Get(m_), rooted_name, Value::Number(index));
  if (table == nullptr) return std::nullopt;
  indices_.Set(m_, table);
  return index;
}

const String* Globals::NameOf(int32_t index) const { return KeyOfNumber(indices_.Get(m_), index); }

std::vector<const String*> Globals::Names() const {
  const Table* indices = indices_.Get(m_);
  if (indices == nullptr) return {};
  std::vector<const String*> names(indices->count);
  for (const Table::Entry& entry : Elements(indices)) {
    if (entry.key != nullptr) names[static_cast<size_t>(entry.value.get().number())] = entry.key;
  }
  return names;
}

bool Globals::Reserve(size_t count) {
  const size_t old_capacity = values_ == nullptr ? 0 : Elements(values_).size();
  if (count <= old_capacity) return true;
  auto* grown = m_.NewArray<Array>(2 * count);
  if (grown == nullptr) return false;
  Field<Value>* values = Elements(grown).data();
  if (values_ != nullptr) m_.Copy(values, Elements(values_).data(), old_capacity);
  m_.Fill(values + old_capacity, 2 * count - old_capacity, Value::Absent());
  values_ = grown;
  return true;
}

}  // namespace lox
