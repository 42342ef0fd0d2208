// A Cheney scan on several threads, from the slots on cards and the copies that the collecting
// thread has made.
//
// Each thread copies into buffers of its own and scans them, and a compare-and-swap decides whose
// copy of an object counts. One that has run dry is given some of another's unscanned copies.
#ifndef TENURE_NURSERY_PARALLEL_SCAN_H_
#define TENURE_NURSERY_PARALLEL_SCAN_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <span>

#include "barrier/card_table.h"
#include "core/encoding.h"
#include "core/scratch_array.h"
#include "core/team.h"
#include "core/type_table.h"
#include "nursery/nursery.h"
#include "nursery/parallel_cards.h"
#include "nursery/to_space.h"
#include "oldgen/large_space.h"
#include "oldgen/old_space.h"
#include "platform/helpers.h"
#include "platform/lock.h"

namespace tenure::internal {

class ParallelScan {
 public:
  struct Counts {
    size_t promoted_bytes = 0;
    size_t aged_bytes = 0;
    bool has_left_slots = false;
  };

  ParallelScan(const TypeTable& types, const Encoding& encoding, const Nursery& nursery,
               OldSpace& old, const LargeSpace& large, CardTable& cards, const Team& team)
      : types_(types),
        encoding_(encoding),
        nursery_(nursery),
        old_(old),
        large_(large),
        card_table_(cards),
        team_(team),
        threads_(std::min<size_t>(team.threads, kMostPromotingThreads)),
        cards_(types, encoding, old, large, team, threads_),
        job_(Help, this, team.most_helpers) {}

  // Before anything is copied. Takes all the memory that the scan could need, or fails.
  [[nodiscard]] bool Prepare();
  // Gives its lists back. Not during a collection.
  void Release();
  void Add(Range unscanned);
  ParallelCards& cards() { return cards_; }
  const ParallelCards& cards() const { return cards_; }
  // No run of old space may be open. Each of `slots` that is done becomes null. The caller has to
  // visit those that are left, which lead to pinned or large objects.
  Counts Run(ToSpace& to_space, std::span<Word*> slots);

  // Copies that need more than copying: a trace callback, or a young large object. The caller has
  // to scan them.
  ScratchArray<Address>& bailed() { return bailed_; }
  // How many helpers took part in the last Run.
  size_t helpers_joined() const { return joined_; }

 private:
  class Worker;

  static void Help(void* context);

  const TypeTable& types_;
  const Encoding& encoding_;
  const Nursery& nursery_;
  OldSpace& old_;
  const LargeSpace& large_;
  CardTable& card_table_;
  const Team& team_;
  const size_t threads_;
  ParallelCards cards_;

  SpinLock mutex_;  // For what follows, and for taking blocks.
  ToSpace* to_space_ = nullptr;
  std::span<Word*> slots_;
  ScratchArray<Range> unscanned_;
  ScratchArray<Address> bailed_;
  Counts counts_;
  size_t busy_ = 0;
  std::atomic<size_t> joined_ = 0;
  // Idle threads spin on these, so they are apart from all that busy ones write.
  alignas(kCacheLineBytes) std::atomic<bool> is_wanted_ = false;
  std::atomic<bool> is_over_ = false;
  alignas(kCacheLineBytes) Job job_;
};

}  // namespace tenure::internal

#endif  // TENURE_NURSERY_PARALLEL_SCAN_H_
