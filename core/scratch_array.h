// A growable array that a collection can use, since running out of memory need not be fatal.
#ifndef TENURE_CORE_SCRATCH_ARRAY_H_
#define TENURE_CORE_SCRATCH_ARRAY_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "platform/address.h"
#include "platform/buffer.h"
#include "platform/fatal.h"

namespace tenure::internal {

template <class T>
class ScratchArray {
 public:
  static_assert(std::is_trivially_copyable_v<T>);

  ScratchArray() = default;
  ~ScratchArray() { Free(); }
  ScratchArray(const ScratchArray&) = delete;
  ScratchArray& operator=(const ScratchArray&) = delete;

  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  T& operator[](size_t index) { return items_[index]; }
  const T& operator[](size_t index) const { return items_[index]; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }

  [[nodiscard]] bool Reserve(size_t count) {
    return count <= capacity_ || Reallocate(std::max({count, 2 * capacity_, kKeptItems}));
  }
  // New items are not initialised.
  [[nodiscard]] bool Resize(size_t size) {
    if (!Reserve(size)) return false;
    size_ = size;
    return true;
  }
  [[nodiscard]] bool Push(const T& item) {
    if (!Resize(size_ + 1)) return false;
    items_[size_ - 1] = item;
    return true;
  }
  T Pop() { return items_[--size_]; }
  // Drops the items from `last` on.
  void Truncate(const T* last) { size_ = last - items_; }

  // Replaces every item with zeroes, which the OS supplies lazily for a big array.
  [[nodiscard]] bool AssignZeroes(size_t size) {
    void* items = ResizeBuffer(nullptr, 0, size * sizeof(T), /*zeroes=*/true);
    if (items == nullptr) return false;
    Free();
    items_ = static_cast<T*>(items);
    size_ = capacity_ = size;
    return true;
  }
  void Swap(ScratchArray& other) {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  // Once three quarters are unused, gives back all but room for twice its size or twice `count`.
  // Returns true if it has stopped at `most_bytes`.
  bool Shrink(size_t count = 0, size_t most_bytes = SIZE_MAX) {
    const size_t kept = std::max({2 * size_, 2 * count, kKeptItems});
    if (capacity_ < 2 * kept) return false;
    return Reallocate(std::max(kept, Excess(capacity_, most_bytes / sizeof(T)))) &&
           capacity_ != kept;
  }
  void Clear() {
    size_ = 0;
    if (capacity_ <= kKeptItems) return;
    Free();
    items_ = nullptr;
    capacity_ = 0;
  }

 private:
  // A few pages, so that a small collection calls no malloc.
  static constexpr size_t kKeptItems = 256;

  void Free() { ResizeBuffer(items_, capacity_ * sizeof(T), 0); }
  bool Reallocate(size_t capacity) {
    // Where the OS cannot move pages, growing copies the whole capacity, and so makes it resident.
    const bool starts_afresh = size_ == 0 && capacity > capacity_;
    void* items = starts_afresh ? ResizeBuffer(nullptr, 0, capacity * sizeof(T))
                                : ResizeBuffer(items_, capacity_ * sizeof(T), capacity * sizeof(T));
    if (items == nullptr) return false;
    if (starts_afresh) Free();
    items_ = static_cast<T*>(items);
    capacity_ = capacity;
    return true;
  }

  T* items_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// For growth that nothing can go on without. It ends the program as any failed `new` does.
inline void RequireMemory(bool is_given) {
  if (!is_given)
    Fatal(
        "malloc has no memory for the table of handles, pinned objects, finalizers or release "
        "hooks");
}

}  // namespace tenure::internal

#endif  // TENURE_CORE_SCRATCH_ARRAY_H_
