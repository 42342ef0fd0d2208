// Finds the slots on dirty cards, on several threads.
//
// That reads the bitmaps which promotion writes, so nothing is copied meanwhile. A collection goes
// in rounds: some cards are turned into slots here, and ParallelScan then evacuates from those.
#ifndef TENURE_NURSERY_PARALLEL_CARDS_H_
#define TENURE_NURSERY_PARALLEL_CARDS_H_

#include <atomic>
#include <cstddef>
#include <span>

#include "barrier/card_table.h"
#include "core/encoding.h"
#include "core/scratch_array.h"
#include "core/team.h"
#include "core/type_table.h"
#include "oldgen/large_space.h"
#include "oldgen/old_space.h"
#include "platform/address.h"
#include "platform/helpers.h"

namespace tenure::internal {

class ParallelCards {
 public:
  ParallelCards(const TypeTable& types, const Encoding& encoding, const OldSpace& old,
                const LargeSpace& large, const Team& team, size_t threads)
      : types_(types),
        encoding_(encoding),
        old_(old),
        large_(large),
        team_(team),
        threads_(threads),
        job_(Help, this, team.most_helpers) {}

  // Takes all the memory that a round could need, or fails. See YoungReferences for `relevant`.
  [[nodiscard]] bool Prepare(Range relevant);
  void Release();
  // Helpers start on these at once. Returns false if the round has no room for more.
  bool Add(Range cards);

  struct Found {
    std::span<Word*> slots;     // One may be listed twice.
    std::span<Address> owners;  // The starts of objects with trace callbacks, in order.
  };
  // Ends the round. What it returns lasts until the next Add.
  Found Finish();

  // Whether a helper has ever found a slot.
  bool was_helped() const { return was_helped_; }

 private:
  static constexpr size_t kBatchesPerRound = 128;

  static void Help(void* context);
  // What a thread takes at once. With less in a round, no helper is woken.
  size_t batch_cards() const { return team_.round_cards / kBatchesPerRound + 1; }
  void Publish();
  void Work(bool is_helper);
  std::span<const Range> Take();

  const TypeTable& types_;
  const Encoding& encoding_;
  const OldSpace& old_;
  const LargeSpace& large_;
  const Team& team_;
  const size_t threads_;
  Range relevant_;
  ScratchArray<Range> ranges_;
  ScratchArray<Word*> slots_;
  ScratchArray<Address> owners_;
  std::atomic<bool> was_helped_ = false;

  alignas(kCacheLineBytes) size_t added_ = 0;
  size_t added_cards_ = 0;
  size_t published_cards_ = 0;
  bool has_helpers_ = false;
  alignas(kCacheLineBytes) std::atomic<size_t> published_ = 0;
  std::atomic<bool> is_complete_ = false;
  alignas(kCacheLineBytes) std::atomic<size_t> taken_ = 0;
  std::atomic<size_t> slot_count_ = 0;
  std::atomic<size_t> owner_count_ = 0;
  alignas(kCacheLineBytes) Job job_;
};

}  // namespace tenure::internal

#endif  // TENURE_NURSERY_PARALLEL_CARDS_H_
