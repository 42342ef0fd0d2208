// The threads that a heap may use.
#ifndef TENURE_CORE_TEAM_H_
#define TENURE_CORE_TEAM_H_

#include <cstddef>
#include <cstdint>

namespace tenure::internal {

struct Team {
  uint32_t threads = 1;       // With the collecting one.
  uint32_t most_helpers = 0;  // In the process, for all its heaps.
  // The user has not asked for them. So they run no callback, and join in only while that pays.
  bool is_automatic = false;
  size_t least_bytes = 0;  // A smaller heap has no use for them.
  bool joins_pauses = false;
  size_t round_cards = 0;  // See ParallelCards.
  // A busy OS may run no helper until all is done. With this, which is for tests, the collecting
  // thread goes on only once a helper has begun.
  bool helpers_go_first = false;
};

}  // namespace tenure::internal

#endif  // TENURE_CORE_TEAM_H_
