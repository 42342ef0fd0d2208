// Reading an object's header. `object` always points at a live object's payload.
#ifndef TENURE_OBJECT_H_
#define TENURE_OBJECT_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "tenure/internal/layout.h"
#include "tenure/type.h"

namespace tenure {
namespace internal {

template <class T>
concept HasElements = requires {
  typename T::Element;
};

template <class T>
constexpr size_t FixedBytes() {
  const size_t bytes = std::is_empty_v<T> ? 0 : sizeof(T);
  if constexpr (HasElements<T>) return RoundUp(bytes, alignof(typename T::Element));
  return bytes;
}

template <class T>
constexpr bool IsNonMoving() {
  if constexpr (requires { T::kNonMoving; }) return T::kNonMoving;
  return false;
}

template <class T>
concept HasRelease = requires(T& object) {
  { object.Release() } -> std::same_as<size_t>;
};

template <class T>
constexpr bool IsRelocatable() {
  if constexpr (requires { T::kRelocatable; }) return T::kRelocatable;
  return std::is_trivially_copyable_v<T>;
}

template <class T>
inline constexpr bool kNeedsRelease = HasRelease<T> || !std::is_trivially_destructible_v<T>;

}  // namespace internal

inline TypeId TypeOf(const void* object) {
  return static_cast<TypeId>(internal::LowHeader(object) >> internal::kHeaderTypeShift);
}

// The fixed part and the trailing array together, exactly as allocated.
inline size_t PayloadBytes(const void* object) { return internal::PayloadBytes(object); }

// The trailing array. The span goes stale when the object moves.
template <internal::HasElements T>
auto Elements(T* object) {
  using Element =
      std::conditional_t<std::is_const_v<T>, const typename T::Element, typename T::Element>;
  constexpr size_t kOffset = internal::FixedBytes<T>();
  return std::span(reinterpret_cast<Element*>(reinterpret_cast<uintptr_t>(object) + kOffset),
                   (PayloadBytes(object) - kOffset) / sizeof(Element));
}

// Four bits of the header are the embedder's. They start as 0 and move with the object.
inline unsigned UserBits(const void* object) {
  return (internal::HighHeader(object) & internal::kHeaderUserMask) >> internal::kHeaderUserShift;
}

// One thread at a time may set an object's bits.
inline void SetUserBits(void* object, unsigned bits) {
  const uint64_t changed = uint64_t{bits ^ UserBits(object)} << internal::kHeaderUserShift;
  internal::FlipHighHeader(object, changed & internal::kHeaderUserMask);
}

}  // namespace tenure

#endif  // TENURE_OBJECT_H_
