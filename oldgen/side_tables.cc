#include "oldgen/side_tables.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "barrier/card_table.h"
#include "core/bitmap.h"
#include "oldgen/block_pool.h"
#include "oldgen/large_space.h"

namespace tenure::internal {
namespace {

// A table up to this size is committed at once. Each other costs mappings, of which a process has
// only some 65,000.
constexpr size_t kSmallTableBytes = 2 * kMiB;
// Committing takes a system call for each table, so it runs ahead by an eighth, and at least this.
constexpr size_t kLeastCoveredBytes = 8 * kMiB;

enum class Order {
  kFromOldEnd,
  kFromLargeEnd,
  kByAddress,  // It describes both spaces.
  kByCount,    // It is filled from its start, with at most one entry for each part of either space.
};

struct Scale {
  size_t covered_bytes;  // By each byte of the table.
  Order order;
  bool is_discarded = false;  // Worth it, and safe: zero is a valid entry for empty memory.
};

Scale ScaleOf(SideTables::Table table, size_t page_bytes) {
  constexpr size_t kBits = 8;
  switch (table) {
    case SideTables::kTopCards:
      return {kCardBytes * kCardGroup * kCardGroup, Order::kByAddress};
    case SideTables::kMiddleCards:
      return {kCardBytes * kCardGroup, Order::kByAddress};
    case SideTables::kBlocks:
      return {kBlockBytes / sizeof(BlockInfo), Order::kFromOldEnd};
    case SideTables::kOverflowedBlocks:
      return {kBlockBytes / sizeof(uint32_t), Order::kFromOldEnd};
    case SideTables::kUsedUnits:
      return {kLargeUnitBytes * kBits, Order::kFromLargeEnd};
    case SideTables::kCommittedPages:
      return {page_bytes * kBits, Order::kFromLargeEnd};
    case SideTables::kUsedWords:
    case SideTables::kMarkedWords:
    case SideTables::kStartWords:
      return {kWordBytes * kBits, Order::kFromOldEnd, true};
    case SideTables::kPrefixUnits:
      return {kLargeUnitBytes / sizeof(uint32_t), Order::kFromLargeEnd, true};
    case SideTables::kCardSetList:
      return {kCardBytes * kBits, Order::kByCount};
    case SideTables::kCardSetBits:
      return {kCardBytes * kBits, Order::kByAddress};
    default:
      return {kCardBytes, Order::kByAddress, true};
  }
}

}  // namespace

SideTables::SideTables(size_t range_bytes, Pages pages) : pages_(pages), range_bytes_(range_bytes) {
  size_t total = 0;
  for (int table = 0; table < kTableCount; ++table) {
    const size_t scale = ScaleOf(Table(table), pages.page_bytes()).covered_bytes;
    // Searches read a group of cards, or a word of bits, past the last entry.
    tables_[table] = {total, RoundUp(range_bytes / scale + kCardGroup, kMaxPageBytes)};
    total = tables_[table].end();
  }
  Reservation memory(total, kMaxPageBytes, ~Address{0});
  if (memory.range().empty()) return;
  for (Range& table : tables_) {
    table.begin += memory.range().begin;
    if (table.bytes <= kSmallTableBytes && !Pages::Commit(table)) return;
  }
  memory_ = std::move(memory);
}

Range SideTables::EntriesFor(Table table, End end, size_t near, size_t far) const {
  const Scale scale = ScaleOf(table, pages_.page_bytes());
  if (scale.order == (end == kOldEnd ? Order::kFromLargeEnd : Order::kFromOldEnd)) return {};
  Range covered = Range::Between(near, far);
  if (scale.order == Order::kByAddress && end == kLargeEnd) covered.begin = range_bytes_ - far;
  if (scale.order == Order::kByCount) {
    covered.bytes =
        std::min(range_bytes_, far + covered_bytes_[end == kOldEnd ? kLargeEnd : kOldEnd]);
  }
  return {tables_[table].begin + covered.begin / scale.covered_bytes,
          covered.bytes / scale.covered_bytes};
}

bool SideTables::Cover(End end, size_t bytes) {
  if (bytes <= covered_bytes_[end]) return true;
  bytes = std::min(range_bytes_,
                   RoundUp(std::max(bytes + bytes / 8, kLeastCoveredBytes), kHugePageBytes));
  for (int table = 0; table < kTableCount; ++table) {
    const Range entries = EntriesFor(Table(table), end, 0, bytes);
    if (entries.begin == 0 || tables_[table].bytes <= kSmallTableBytes) continue;
    if (!Pages::Commit(Range::Between(RoundDown(entries.begin, kMaxPageBytes),
                                      RoundUp(entries.end() + kCardGroup, kMaxPageBytes)))) {
      return false;
    }
  }
  covered_bytes_[end] = bytes;
  return true;
}

template <class Function>
void SideTables::ForEachDiscardable(End end, size_t near, size_t far, Function function) const {
  for (int table = 0; table < kTableCount; ++table) {
    if (ScaleOf(Table(table), pages_.page_bytes()).is_discarded)
      function(EntriesFor(Table(table), end, near, far));
  }
}

void SideTables::Populate(End end, size_t near, size_t far) const {
  ForEachDiscardable(end, near, far, [&](Range entries) { pages_.Populate(entries); });
}

void SideTables::Discard(End end, size_t near, size_t far) const {
  ForEachDiscardable(end, near, far, [&](Range entries) { pages_.Discard(entries); });
}

}  // namespace tenure::internal
