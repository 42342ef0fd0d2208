#include "barrier/card_table.h"

#include <algorithm>

namespace tenure::internal {
namespace {

constexpr int ShiftOf(int level) { return kCardShift + level * kCardFanOutShift; }

size_t LevelBytes(size_t covered_bytes, int level) {
  return RoundUp((covered_bytes >> ShiftOf(level)) + 1, kCardGroup);
}

}  // namespace

size_t CardTable::TableBytes(size_t covered_bytes) {
  size_t bytes = 0;
  for (int level = 0; level < kCardLevels; ++level) bytes += LevelBytes(covered_bytes, level);
  return bytes;
}

CardTable::CardTable(Range covered, Address table, YoungFilter filter, TakeDirtyFunction take_dirty)
    : covered_(covered),
      filter_(filter),
      top_groups_(LevelBytes(covered.bytes, kCardLevels - 1) / kCardGroup),
      take_dirty_(take_dirty) {
  for (int level = 0; level < kCardLevels; ++level) {
    levels_[level] = At<bool>(table);
    table += LevelBytes(covered.bytes, level);
  }
}

void CardTable::Install(MutatorState& state) const {
  state.value_mask = filter_.mask;
  state.value_pattern = filter_.pattern;
  state.covered_begin = covered_.begin;
  state.covered_bytes = covered_.bytes;
  std::copy_n(levels_, kCardLevels, state.cards);
}

bool CardTable::IsDirty(Address address) const {
  for (int level = 0; level < kCardLevels; ++level) {
    if (!levels_[level][(address - covered_.begin) >> ShiftOf(level)]) return false;
  }
  return true;
}

void CardTable::RecordWords(Range written) {
  if (!covered_.Contains(written.begin)) return;
  for (Address slot = written.begin; slot < written.end(); slot += kWordBytes) {
    if (filter_.Passes(*At(slot))) Dirty(slot);
  }
}

void CardTable::Release(Range range, const Pages& pages) {
  if (!covered_.Contains(range.begin)) return;
  pages.Release({AddressOf(levels_[0]) + (range.begin - covered_.begin) / kCardBytes,
                 range.bytes / kCardBytes});
}

}  // namespace tenure::internal
