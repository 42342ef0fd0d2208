// A Lox value in one NaN-boxed word.
#ifndef EXAMPLES_LOX_RUNTIME_VALUE_H_
#define EXAMPLES_LOX_RUNTIME_VALUE_H_

#include <bit>
#include <cstdint>

#include "tenure/heap.h"

namespace lox {

// Arithmetic never makes a NaN whose top 16 bits are above FFF8, so those are free:
//
//   FFFC aaaa aaaa aaaa   an object's address
//   FFFD 0000 0000 000n   nil, false, true or "absent"
//   anything lower        a double
class Value {
 public:
  // All that Tenure needs to know about this encoding.
  static constexpr tenure::ReferenceTag kObjectTag = {.mask = 0xFFFF'0000'0000'0000,
                                                      .pattern = 0xFFFC'0000'0000'0000};

  constexpr Value() = default;

  static constexpr Value Nil() { return Value(kNil); }
  static constexpr Value Bool(bool truth) { return Value(kFalse + truth); }
  static constexpr Value Number(double number) { return Value(std::bit_cast<uint64_t>(number)); }
  static Value Object(const void* object) {
    return Value(reinterpret_cast<uintptr_t>(object) | kObjectTag.pattern);
  }
  // Marks a global or a field that has not been defined. Programs never see it.
  static constexpr Value Absent() { return Value(kAbsent); }

  bool IsNil() const { return bits_ == kNil; }
  bool IsAbsent() const { return bits_ == kAbsent; }
  bool IsTruthy() const { return bits_ != kNil && bits_ != kFalse; }
  bool IsNumber() const { return bits_ < kObjectTag.pattern; }
  bool IsObject() const { return bits_ >> 48 == kObjectTag.pattern >> 48; }

  // Tenure's header holds the type, so objects need no tag of their own.
  tenure::TypeId type() const { return tenure::TypeOf(As<void>()); }

  template <class T>
  bool Is() const {
    return IsObject() && type() == T::kTypeId;
  }

  template <class T>
  T* As() const {
    return reinterpret_cast<T*>(bits_ ^ kObjectTag.pattern);
  }

  double number() const { return std::bit_cast<double>(bits_); }
  uint64_t bits() const { return bits_; }

  // Lox's `==`. Strings are interned, so only numbers need more than their bits compared.
  bool Equals(Value other) const {
    return IsNumber() ? number() == other.number() : bits_ == other.bits_;
  }

 private:
  static constexpr uint64_t kNil = 0xFFFD'0000'0000'0000;
  static constexpr uint64_t kFalse = kNil + 1;  // And then true.
  static constexpr uint64_t kAbsent = kNil + 3;

  explicit constexpr Value(uint64_t bits) : bits_(bits) {}

  uint64_t bits_ = kNil;
};

}  // namespace lox

#endif  // EXAMPLES_LOX_RUNTIME_VALUE_H_
