#include "nursery/parallel_cards.h"

#include <algorithm>
#include <cstddef>
#include <span>

#include "nursery/card_slots.h"
#include "oldgen/card_scanner.h"
#include "platform/dcheck.h"
#include "platform/threads.h"

namespace tenure::internal {
namespace {

// A small object that overlaps either end of a card is visited whole.
constexpr size_t kMostSlotsPerCard = (kCardBytes + 2 * kWholeObjectBytes) / kWordBytes;
constexpr size_t kMostOwnersPerCard = kCardBytes / kWordBytes + 1;

}  // namespace

// The lists are mostly untouched addresses.
bool ParallelCards::Prepare(Range relevant) {
  relevant_ = relevant;
  const size_t cards = team_.round_cards + kCardGroup;  // The last range may be a whole group.
  return ranges_.Resize(cards) && slots_.Resize(cards * kMostSlotsPerCard) &&
         owners_.Resize(cards * kMostOwnersPerCard);
}

void ParallelCards::Release() {
  ranges_.Clear();
  slots_.Clear();
  owners_.Clear();
}

bool ParallelCards::Add(Range cards) {
  TENURE_DCHECK(added_cards_ < team_.round_cards && cards.bytes <= kCardGroup * kCardBytes);
  if (added_ == 0) slot_count_ = owner_count_ = 0;
  ranges_[added_++] = cards;
  added_cards_ += cards.bytes / kCardBytes;
  if (added_cards_ - published_cards_ >= batch_cards()) Publish();
  return added_cards_ < team_.round_cards;
}

void ParallelCards::Publish() {
  if (published_cards_ == 0) has_helpers_ = job_.Offer(threads_ - 1);
  published_cards_ = added_cards_;
  published_ = added_;
}

ParallelCards::Found ParallelCards::Finish() {
  if (added_ == 0) return {};
  published_ = added_;
  is_complete_ = true;
  while (has_helpers_ && team_.helpers_go_first && !SpinUntil([&] { return taken_ != 0; }))
    continue;
  Work(/*is_helper=*/false);
  job_.Join();
  added_ = added_cards_ = published_cards_ = published_ = taken_ = 0;
  is_complete_ = has_helpers_ = false;

  Address* const owners = owners_.begin();
  std::sort(owners, owners + owner_count_);
  return {{slots_.begin(), slot_count_}, {owners, std::unique(owners, owners + owner_count_)}};
}

void ParallelCards::Help(void* context) {
  static_cast<ParallelCards*>(context)->Work(/*is_helper=*/true);
}

void ParallelCards::Work(bool is_helper) {
  const auto on_slots = [&](std::span<Word*> slots) {
    std::ranges::copy(slots, &slots_[slot_count_.fetch_add(slots.size())]);
    if (is_helper && !was_helped_) was_helped_ = true;
  };
  const auto on_owner = [&](Object owner) { owners_[owner_count_++] = owner.start(); };
  CardSlots finder(encoding_, large_, relevant_, on_slots, on_owner);
  CardScanner scanner(types_, old_, large_, finder);
  for (std::span<const Range> batch; !(batch = Take()).empty();) scanner.Scan(batch);
  finder.Flush();
}

// Waits for some, unless the round has no more.
std::span<const Range> ParallelCards::Take() {
  while (true) {
    const bool is_complete = is_complete_;
    const size_t published = published_;
    size_t first = taken_;
    if (first < published) {
      size_t end = first;
      for (size_t cards = 0; end < published && cards < batch_cards(); ++end)
        cards += ranges_[end].bytes / kCardBytes;
      if (taken_.compare_exchange_weak(first, end)) return {&ranges_[first], end - first};
    } else if (is_complete) {
      return {};
    } else {
      SpinUntil([&] { return is_complete_ || published_ != published; });
    }
  }
}

}  // namespace tenure::internal
