#include "barrier/card_table.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace tenure::internal {
namespace {

constexpr int ShiftOf(int level) { return kCardShift + level * kCardFanOutShift; }

size_t LevelBytes(size_t covered_bytes, int level) {
  return RoundUp((covered_bytes >> ShiftOf(level)) + 1, kCardGroup);
}

}  // namespace

CardTable::CardTable(Range range, const std::array<Address, kCardLevels>& levels,
                     std::optional<ValueFilter> young, TakeDirtyFunction take_dirty)
    : range_(range),
      young_(young),
      top_groups_(LevelBytes(range.bytes, kCardLevels - 1) / kCardGroup),
      take_dirty_(take_dirty) {
  for (int level = 0; level < kCardLevels; ++level) levels_[level] = At<bool>(levels[level]);
  Narrow();
}

void CardTable::Widen(ValueFilter filter) {
  covered_ = range_;
  filter_ = filter;
}

void CardTable::Narrow() {
  covered_ = {range_.begin, young_ ? range_.bytes : 0};
  filter_ = young_filter();
}

void CardTable::Install(MutatorState& state) const {
  state.value_mask = filter_.mask;
  state.value_pattern = filter_.pattern;
  state.covered_begin = covered_.begin;
  state.covered_end = covered_.empty() ? 0 : covered_.end();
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

template <class Function>
size_t CardTable::ForEachDirty(int level, size_t group, Function function) {
  std::array<uint16_t, kCardGroup> indices;
  const size_t count = take_dirty_(levels_[level] + group * kCardGroup, indices.data());
  for (size_t i = 0; i < count; ++i) function(group * kCardGroup + indices[i]);
  return count;
}

size_t CardTable::TakeDirty(absl::FunctionRef<void(std::span<const Range>)> scan) {
  std::array<Range, kCardBatchRanges + kCardGroup> batch;
  size_t size = 0;
  size_t cards = 0;
  const auto take_group = [&](size_t group) {
    const size_t first = size;
    cards += ForEachDirty(0, group, [&](size_t card) {
      const Address begin = covered_.begin + card * kCardBytes;
      if (size != first && batch[size - 1].end() == begin) {
        batch[size - 1].bytes += kCardBytes;
      } else {
        batch[size++] = {begin, kCardBytes};
      }
    });
    if (size >= kCardBatchRanges) scan({batch.data(), std::exchange(size, 0)});
  };
  for (size_t top = 0; top < top_groups_; ++top) {
    ForEachDirty(2, top, [&](size_t middle) { ForEachDirty(1, middle, take_group); });
  }
  if (size != 0) scan({batch.data(), size});
  return cards;
}

}  // namespace tenure::internal
