// Address space and memory from the OS.
#ifndef TENURE_PLATFORM_PAGES_H_
#define TENURE_PLATFORM_PAGES_H_

#include <cstddef>
#include <utility>

#include "platform/address.h"

namespace tenure::internal {

inline constexpr size_t kMaxPageBytes = 64 * kKiB;
inline constexpr size_t kHugePageBytes = 2 * kMiB;

// Inaccessible address space, unmapped on destruction.
class Reservation {
 public:
  Reservation() = default;
  // Empty if the OS has no room below `ceiling`. The sizes are multiples of kMaxPageBytes, and it
  // is the end that is aligned.
  Reservation(size_t bytes, size_t alignment, Address ceiling);
  // Gives up its last `bytes`, as a reservation of their own. They are usable only while this one
  // lasts, since on Windows it still owns them.
  Reservation SplitOff(size_t bytes);
  Reservation(Reservation&& other) noexcept { *this = std::move(other); }
  Reservation& operator=(Reservation&& other) noexcept {
    std::swap(range_, other.range_);
    std::swap(owned_, other.owned_);
    return *this;
  }
  ~Reservation();

  Range range() const { return range_; }

 private:
  Range range_;
  Range owned_;  // What it unmaps.
};

// Operations on parts of a Reservation. Ranges are whole pages unless noted.
class Pages {
 public:
  // Zero takes the OS's page size.
  explicit Pages(size_t page_bytes, bool allows_huge = true);

  size_t page_bytes() const { return page_bytes_; }

  // Makes `range` accessible. Fresh pages read as zero and take memory only once written.
  [[nodiscard]] static bool Commit(Range range);
  // Frees the memory and makes `range` inaccessible.
  static void Decommit(Range range);
  // Frees the whole pages inside any `range`. They stay accessible, so no mapping is split.
  void Release(Range range) const;

  // The same, and zeroes the rest of `range`, which has a whole page.
  void ZeroLazily(Range range) const;
  // Release, where the contents do not matter. A page may keep them, or lose them at any
  // time until it is written. It may be given inaccessible pages.
  void Discard(Range range) const;
  void PreferHugePages(Range range) const;
  // Faults the whole pages in ahead of their use. False if the system will not.
  bool Populate(Range range) const;
  static void ForbidHugePages(Range range);

 private:
  Range WholePagesIn(Range range) const;

  size_t page_bytes_;
  bool allows_huge_;
};

}  // namespace tenure::internal

#endif  // TENURE_PLATFORM_PAGES_H_
