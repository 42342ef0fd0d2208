#include "examples/lox/runtime/program_names.h"

#include <cstddef>
#include <cstdint>
#include <optional>

#include "examples/lox/runtime/objects.h"
#include "examples/lox/runtime/table.h"
#include "tenure/heap.h"

namespace lox {
namespace {

// Which element `slot` is in, if it is not among the fixed fields.
template <class T>
std::optional<size_t> ElementOf(const T* object, const void* slot) {
  const auto first = reinterpret_cast<uintptr_t>(Elements(object).data());
  const auto address = reinterpret_cast<uintptr_t>(slot);
  if (address < first) return std::nullopt;
  return (address - first) / sizeof(typename T::Element);
}

}  // namespace

tenure::Namer ProgramNames::namer() {
  return {
      .type_name = [](const void* object,
                      void* self) { return static_cast<ProgramNames*>(self)->TypeName(object); },
      .field_name =
          [](const void* object, const void* slot, void* self) {
            auto& names = *static_cast<ProgramNames*>(self);
            return names.Spell(names.FieldName(object, slot), "");
          },
      .context = this};
}

const char* ProgramNames::TypeName(const void* object) {
  switch (tenure::TypeOf(object)) {
    case kInstance:
      return Spell(static_cast<const Instance*>(object)->klass->name, " instance");
    case kClosure:
      return Spell(static_cast<const Closure*>(object)->function->name, " closure");
    default:
      return nullptr;
  }
}

const String* ProgramNames::FieldName(const void* object, const void* slot) const {
  if (object == global_values_) return global_names_[*ElementOf(global_values_, slot)];
  switch (tenure::TypeOf(object)) {
    case kInstance: {
      const auto* instance = static_cast<const Instance*>(object);
      const std::optional<size_t> index = ElementOf(instance, slot);
      return index ? KeyOfNumber(instance->klass->slots, *index) : nullptr;
    }
    case kTable: {
      const auto* table = static_cast<const Table*>(object);
      const Table::Entry& entry = Elements(table)[*ElementOf(table, slot)];
      return slot == &entry.value ? entry.key.get() : nullptr;
    }
    default:
      return nullptr;
  }
}

const char* ProgramNames::Spell(const String* name, const char* suffix) {
  return name == nullptr ? nullptr : spelling_.assign(name->text()).append(suffix).c_str();
}

}  // namespace lox
