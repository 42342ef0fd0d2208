// The addresses of old and large objects.
//
//   | old space -->          inaccessible          <-- large-object space |
//
// One range lets one card table and one comparison in the barrier serve both spaces.
#ifndef TENURE_OLDGEN_TENURED_RANGE_H_
#define TENURE_OLDGEN_TENURED_RANGE_H_

#include <cstddef>

#include "oldgen/prefaulter.h"
#include "oldgen/side_tables.h"
#include "platform/address.h"
#include "platform/pages.h"

namespace tenure::internal {

class TenuredRange {
 public:
  // `range` is aligned to kHugePageBytes at both ends.
  TenuredRange(Range range, SideTables tables, Pages pages, bool poisons, size_t most_helpers);
  ~TenuredRange();
  TenuredRange(const TenuredRange&) = delete;
  TenuredRange& operator=(const TenuredRange&) = delete;

  Range range() const { return range_; }
  Address table(SideTables::Table table) const { return tables_[table].begin; }
  const SideTables& tables() const { return tables_; }
  const Pages& pages() const { return pages_; }

  // The addresses between two distances from one end.
  Range Span(End end, size_t near, size_t far) const {
    return {end == kOldEnd ? range_.begin + near : range_.end() - far, far - near};
  }

  // These three do the same for the side tables.
  // Makes the first `bytes` from one end accessible. Fails if the ends meet or the OS refuses.
  [[nodiscard]] bool Extend(End end, size_t bytes);
  // Gives back the memory past the first `bytes`.
  void Truncate(End end, size_t bytes);
  // Gives back the memory of some pages that are not the last.
  void Release(End end, size_t near, size_t far);

  Prefaulter& prefaulter() { return prefaulter_; }

 private:
  Range range_;
  SideTables tables_;
  Pages pages_;
  bool poisons_;
  size_t accessible_bytes_[2] = {};
  bool has_huge_pages_[2] = {};
  Prefaulter prefaulter_;
};

}  // namespace tenure::internal

#endif  // TENURE_OLDGEN_TENURED_RANGE_H_
