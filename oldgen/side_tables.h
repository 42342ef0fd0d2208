// The tables that describe old and large space. Their addresses are reserved for all that the heap
// could hold, and committed as it grows. Each starts as zeroes.
#ifndef TENURE_OLDGEN_SIDE_TABLES_H_
#define TENURE_OLDGEN_SIDE_TABLES_H_

#include <array>
#include <cstddef>

#include "platform/address.h"
#include "platform/pages.h"

namespace tenure::internal {

// The ends of the range that the two spaces share. See TenuredRange.
enum End { kOldEnd, kLargeEnd };

class SideTables {
 public:
  enum Table {
    kTopCards,
    kMiddleCards,
    kBlocks,
    kOverflowedBlocks,
    kUsedUnits,
    kCommittedPages,
    kUsedWords,
    kMarkedWords,
    kStartWords,
    kPrefixUnits,
    kCardSetList,
    kCardSetBits,
    kCards,
    kTableCount,
  };

  SideTables() = default;
  SideTables(size_t range_bytes, Pages pages);

  // False if the OS has refused.
  bool ok() const { return !memory_.range().empty(); }
  Range operator[](Table table) const { return tables_[table]; }

  // Makes the entries for the first `bytes` from one end accessible. Fails if the OS refuses.
  [[nodiscard]] bool Cover(End end, size_t bytes);
  // Gives back what it can of the entries between two distances from one end, where no object is.
  void Discard(End end, size_t near, size_t far) const;
  // Faults in the entries that Discard would give back.
  void Populate(End end, size_t near, size_t far) const;

 private:
  // Empty if the table does not describe that end.
  Range EntriesFor(Table table, End end, size_t near, size_t far) const;
  template <class Function>
  void ForEachDiscardable(End end, size_t near, size_t far, Function function) const;

  Pages pages_{kMaxPageBytes};
  size_t range_bytes_ = 0;
  Reservation memory_;
  std::array<Range, kTableCount> tables_;
  size_t covered_bytes_[2] = {};
};

}  // namespace tenure::internal

#endif  // TENURE_OLDGEN_SIDE_TABLES_H_
