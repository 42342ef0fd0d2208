// The card table: which parts of non-moving memory may hold references to young objects.
#ifndef TENURE_BARRIER_CARD_TABLE_H_
#define TENURE_BARRIER_CARD_TABLE_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "barrier/dirty_search.h"
#include "core/address.h"
#include "core/pages.h"
#include "tenure/internal/layout.h"

namespace tenure::internal {

inline constexpr size_t kCardBytes = size_t{1} << kCardShift;

// Tells, from its address bits alone, whether a word may be a reference to a young object.
struct YoungFilter {
  Word mask = 0;
  Word pattern = 1;  // By default, nothing passes.

  bool Passes(Word word) const { return (word & mask) == pattern; }
};

class CardTable {
 public:
  static size_t TableBytes(size_t covered_bytes);

  // `table` is TableBytes of zeroes.
  CardTable(Range covered, Address table, YoungFilter filter, TakeDirtyFunction take_dirty);

  // Points a mutator's inline barrier at this table.
  void Install(MutatorState& state) const;

  void Dirty(Address address) { DirtyCard(levels_, address - covered_.begin); }
  bool IsDirty(Address address) const;

  // The barrier, out of line. Addresses that the table does not cover are ignored.
  void RecordStore(Address carded, Word value) {
    if (filter_.Passes(value)) RecordOwner(carded);
  }
  void RecordOwner(Address carded) {
    if (covered_.Contains(carded)) Dirty(carded);
  }
  void RecordWords(Range written);

  // Gives back the memory of the cards for `range`, which must be clean.
  void Release(Range range, const Pages& pages);

  // Cleans every dirty card and then calls `scan(range)` on it, in address order and with
  // neighbours joined; `scan` may dirty cards again. Calls `after_group()` every so often.
  // Returns the count of cards.
  template <class Scan, class AfterGroup>
  size_t TakeDirty(Scan scan, AfterGroup after_group) {
    size_t count = 0;
    for (size_t group = 0; group < top_groups_; ++group) {
      ForEachDirty(2, group, [&](size_t middle_group) {
        ForEachDirty(1, middle_group, [&](size_t card_group) {
          count += ScanGroup(card_group, scan);
          after_group();
        });
      });
    }
    return count;
  }

 private:
  using Indices = std::array<uint16_t, kCardGroup>;

  template <class Function>
  void ForEachDirty(int level, size_t group, Function function) {
    Indices indices;
    const size_t count = take_dirty_(levels_[level] + group * kCardGroup, indices.data());
    for (size_t i = 0; i < count; ++i) function(group * kCardGroup + indices[i]);
  }

  template <class Scan>
  size_t ScanGroup(size_t group, Scan& scan) {
    Indices indices;
    const size_t count = take_dirty_(levels_[0] + group * kCardGroup, indices.data());
    const Address base = covered_.begin + group * kCardGroup * kCardBytes;
    for (size_t i = 0; i < count; ++i) __builtin_prefetch(At(base + indices[i] * kCardBytes), 1);
    for (size_t i = 0; i < count;) {
      const size_t first = i++;
      while (i < count && indices[i] == indices[i - 1] + 1) ++i;
      scan(Range{base + indices[first] * kCardBytes, (i - first) * kCardBytes});
    }
    return count;
  }

  Range covered_;
  YoungFilter filter_;
  bool* levels_[kCardLevels] = {};
  size_t top_groups_;
  TakeDirtyFunction take_dirty_;
};

}  // namespace tenure::internal

#endif  // TENURE_BARRIER_CARD_TABLE_H_
