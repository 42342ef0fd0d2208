// Classes, instances, and where their properties are found.
//
// A class numbers the first kMaxSlots field names that its instances use. An instance is born with
// a slot for each name known by then, and keeps any other field in a table of its own.
//
// Whatever allocates here may collect, and returns null or false if the heap is full.
#ifndef EXAMPLES_LOX_RUNTIME_CLASSES_H_
#define EXAMPLES_LOX_RUNTIME_CLASSES_H_

#include <cstdint>
#include <limits>

#include "examples/lox/runtime/bytecode.h"
#include "examples/lox/runtime/objects.h"

namespace lox {

inline constexpr uint32_t kMaxSlots = 16;

// The id of a class that inline caches must not remember. Other ids count up from 1.
inline constexpr uint32_t kUncachedClass = std::numeric_limits<uint32_t>::max();

[[nodiscard]] inline Class* NewClass(Mutator& m, String* name, uint32_t id) {
  // The first instance comes before any field is known, and may be the only one: be generous.
  return m.New<Class>(name, id, kMaxSlots);
}

[[nodiscard]] bool Inherit(Mutator& m, Class* subclass, Class* superclass);
[[nodiscard]] bool AddMethod(Mutator& m, Class* klass, String* name, Closure* method);

[[nodiscard]] inline Instance* NewInstance(Mutator& m, Class* klass) {
  const uint32_t slot_count = klass->next_slot_count;
  klass->next_slot_count = klass->slots == nullptr ? 0 : klass->slots->count;
  // A constructor's arguments need no root: the instance gets the class's new address.
  auto* instance = m.NewArray<Instance>(slot_count, klass);
  if (instance == nullptr) return nullptr;
  for (uint32_t i = 0; i < slot_count; ++i) m.Store(instance, i, Value::Absent());
  return instance;
}

// The fast paths. Each returns null unless the cache of `site` applies to `instance`.

inline Field<Value>* CachedField(Instance* instance, const Instruction& site) {
  const auto slots = Elements(instance);
  const bool hit = instance->klass->id == site.cached_class && site.cached_index < slots.size();
  return hit ? &slots[site.cached_index] : nullptr;
}

inline Closure* CachedMethod(const Instance* instance, const Instruction& site) {
  const Class* klass = instance->klass;
  if (klass->id != site.cached_class) return nullptr;
  return Elements(klass->methods)[site.cached_index].value.get().As<Closure>();
}

// The slow paths. Each fills the cache of `site`, if one is given.

// Returns Absent if there is no such field.
Value FindField(const Instance* instance, const String* name, Instruction* site);
// Returns null if there is no such method.
Closure* FindMethod(const Class* klass, const String* name, Instruction* site);
[[nodiscard]] bool SetField(Mutator& m, Instance* instance, String* name, Value value,
                            Instruction* site);

}  // namespace lox

#endif  // EXAMPLES_LOX_RUNTIME_CLASSES_H_
