#include "examples/lox/runtime/classes.h"

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "examples/lox/runtime/bytecode.h"
#include "examples/lox/runtime/objects.h"
#include "examples/lox/runtime/table.h"

namespace lox {
namespace {

void Remember(Instruction* site, const Class* klass, size_t index) {
  if (site == nullptr || klass->id == kUncachedClass) return;
  if (index > std::numeric_limits<decltype(site->cached_index)>::max()) return;
  site->cached_class = klass->id;
  site->cached_index = index;
}

// Nothing if the class gave `name` no slot, or did so after the instance was born.
std::optional<size_t> SlotOf(const Instance* instance, const String* name, Instruction* site) {
  const Value number = Find(instance->klass->slots, name);
  if (number.IsAbsent()) return std::nullopt;
  const auto index = static_cast<size_t>(number.number());
  if (index >= Elements(instance).size()) return std::nullopt;
  Remember(site, instance->klass, index);
  return index;
}

// Tells the class that an instance is about to have this field.
bool NoteField(Mutator& m, Class* klass, String* name) {
  if (!Find(klass->slots, name).IsAbsent()) return true;
  // A cached method is called without a look at the fields, one of which now hides a method.
  if (!Find(klass->methods, name).IsAbsent()) klass->id = kUncachedClass;
  const uint32_t count = klass->slots == nullptr ? 0 : klass->slots->count;
  if (count == kMaxSlots) return true;
  klass->next_slot_count = count + 1;
  return PutIn(m, klass, &Class::slots, name, Value::Number(count));
}

}  // namespace

// Methods are copied down, so that finding one never walks a chain of superclasses.
bool Inherit(Mutator& m, Class* subclass, Class* superclass) {
  if (superclass->methods == nullptr) return true;
  m.Store(subclass->initializer, superclass->initializer);
  const Local rooted(m, subclass);  // Clone may move it.
  Table* methods = Clone(m, superclass->methods);
  m.Store(rooted, &Class::methods, methods);
  return methods != nullptr;
}

bool AddMethod(Mutator& m, Class* klass, String* name, Closure* method) {
  if (name->text() == "init") m.Store(klass->initializer, method);
  return PutIn(m, klass, &Class::methods, name, Value::Object(method));
}

Value FindField(const Instance* instance, const String* name, Instruction* site) {
  const std::optional<size_t> slot = SlotOf(instance, name, site);
  return slot ? Elements(instance)[*slot].get() : Find(instance->overflow, name);
}

Closure* FindMethod(const Class* klass, const String* name, Instruction* site) {
  if (klass->methods == nullptr) return nullptr;
  // A class has all its methods before it has an instance, so the index stays right.
  const size_t index = Probe(klass->methods, name);
  const Table::Entry& entry = Elements(klass->methods)[index];
  if (entry.key == nullptr) return nullptr;
  Remember(site, klass, index);
  return entry.value.get().As<Closure>();
}

bool SetField(Mutator& m, Instance* instance, String* name, Value value, Instruction* site) {
  // NoteField may move all three.
  const Local holder(m, instance);
  const Local key(m, name);
  const Local rooted_value(m, value);
  if (!NoteField(m, holder->klass, key)) return false;
  if (const std::optional<size_t> slot = SlotOf(holder, key, site)) {
    m.Store(holder, *slot, rooted_value);
    return true;
  }
  return PutIn(m, holder.get(), &Instance::overflow, key, rooted_value);
}

}  // namespace lox
