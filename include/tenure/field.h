// Reference slots: what they can hold, and the field type that heap objects keep them in.
#ifndef TENURE_FIELD_H_
#define TENURE_FIELD_H_

#include <cstdint>
#include <type_traits>

namespace tenure {

// Every slot is statically one of these.
enum class SlotKind : uint8_t {
  kPointer,  // Null, a pointer to an object, or a pointer outside the heap.
  kTagged,   // A word that is a reference when it matches one of the host's `reference_tags`.
};

// What a slot holds: a pointer, or any other trivially copyable 8-byte type as a tagged value.
template <class V>
concept SlotValue = std::is_pointer_v<V> ||(std::is_trivially_copyable_v<V> && sizeof(V) == 8);

// A reference inside a heap object, such as `Field<Pair*>` or `Field<Value>`.
//
// It is set by the object's constructor or by Mutator::Store. It has no assignment, so a store
// without the barrier does not compile.
template <SlotValue V>
class Field {
 public:
  Field() = default;
  Field(V value) : value_(value) {}  // NOLINT(google-explicit-constructor)
  Field(const Field&) = default;
  Field& operator=(const Field&) = delete;  // Use Mutator::Store.

  V get() const { return value_; }
  operator V() const { return value_; }  // NOLINT(google-explicit-constructor)
  V operator->() const requires std::is_pointer_v<V> { return value_; }

  // For Mutator::StoreAt. Like any pointer into an object, it goes stale when the object moves.
  const V* address() const { return &value_; }

 private:
  V value_{};
};

namespace internal {

template <class V>
struct FieldTraits {
  static constexpr bool kIsField = false;
  using Value = V;
};
template <class V>
struct FieldTraits<Field<V>> {
  static constexpr bool kIsField = true;
  using Value = V;
};

// `Slot` is a SlotValue or a Field of one.
template <class Slot>
inline constexpr SlotKind kKindOf =
    std::is_pointer_v<typename FieldTraits<std::remove_cv_t<Slot>>::Value> ? SlotKind::kPointer
                                                                           : SlotKind::kTagged;

}  // namespace internal
}  // namespace tenure

#endif  // TENURE_FIELD_H_
