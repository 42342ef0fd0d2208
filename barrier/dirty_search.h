// Finding the dirty bytes in one group of the card table.
#ifndef TENURE_BARRIER_DIRTY_SEARCH_H_
#define TENURE_BARRIER_DIRTY_SEARCH_H_

#include <cstddef>
#include <cstdint>

#include "tenure/internal/layout.h"

namespace tenure::internal {

inline constexpr size_t kCardGroup = size_t{1} << kCardFanOutShift;

// Clears the kCardGroup bytes at `group`, writes the indices of those that were set in ascending
// order, and returns their count. A clean group is not written to, so it takes no memory.
using TakeDirtyFunction = size_t (*)(bool* group, uint16_t* indices);

size_t TakeDirtyPortable(bool* group, uint16_t* indices);

// The fastest that this processor can run.
TakeDirtyFunction BestTakeDirty();

}  // namespace tenure::internal

#endif  // TENURE_BARRIER_DIRTY_SEARCH_H_
