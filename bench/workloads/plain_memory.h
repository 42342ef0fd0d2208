// A memory manager (see memory.h) for allocators that move nothing and need no barrier.
//
// `Allocator` has `kFreesByHand`, `Free` if that is true, and these, which never return null:
//
//   template <size_t kBytes, bool kPointerFree> void* Allocate();
//   template <bool kPointerFree> void* AllocateArray(size_t bytes);  // Zeroed unless pointer-free.
#ifndef BENCH_WORKLOADS_PLAIN_MEMORY_H_
#define BENCH_WORKLOADS_PLAIN_MEMORY_H_

#include <algorithm>
#include <cstddef>
#include <new>
#include <type_traits>

namespace tenure::bench {

template <class T>
concept PointerFree = T::kPointerFree;

template <class Allocator>
class PlainMemory : public Allocator {
 public:
  template <class T>
  using Ref = T*;

  template <class T, class... Args>
  [[gnu::always_inline]] T* New(Args... args) const {
    return ::new (Allocator::template Allocate<sizeof(T), PointerFree<T>>()) T{args...};
  }

  template <class T, class... Args>
  [[gnu::always_inline]] T* NewArray(size_t length, Args... args) const {
    void* memory = Allocator::template AllocateArray<PointerFree<T>>(
        kFixedBytes<T> + length * sizeof(typename T::Element));
    if constexpr (std::is_empty_v<T>) return static_cast<T*>(memory);
    return ::new (memory) T{args...};
  }

  template <class T>
  static auto* Elements(T* array) {
    return reinterpret_cast<typename T::Element*>(reinterpret_cast<char*>(array) + kFixedBytes<T>);
  }

  template <class T>
  static T* Root(T* object) {
    return object;
  }

  template <class T>
  static void Store(T*& field, std::type_identity_t<T*> value) {
    field = value;
  }

  template <class Holder, class T>
  static void Store(Holder* holder, T* Holder::*field, std::type_identity_t<T*> value) {
    holder->*field = value;
  }

  template <class Array>
  static void Store(Array* array, size_t index, typename Array::Element value) {
    Elements(array)[index] = value;
  }

  template <class Element>
  static void Copy(Element* to, const Element* from, size_t count) {
    std::copy_n(from, count, to);
  }

 private:
  template <class T>
  static constexpr size_t kFixedBytes = std::is_empty_v<T> ? 0 : sizeof(T);
};

}  // namespace tenure::bench

#endif  // BENCH_WORKLOADS_PLAIN_MEMORY_H_
