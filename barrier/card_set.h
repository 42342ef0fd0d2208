// A set of cards, which lists each once however often it is added. Adding cannot fail.
#ifndef TENURE_BARRIER_CARD_SET_H_
#define TENURE_BARRIER_CARD_SET_H_

#include <array>
#include <cstddef>
#include <span>
#include <utility>

#include "barrier/card_table.h"
#include "core/bitmap.h"
#include "platform/address.h"
#include "platform/pages.h"

namespace tenure::internal {

class CardSet {
 public:
  // `bits` is zeroes, a bit for each card from `base` on. `list` has room for as many bytes.
  CardSet(Address base, Range bits, Range list)
      : base_(base),
        bits_(bits),
        list_(list),
        words_(At(bits.begin)),
        listed_(At<size_t>(list.begin)) {}

  bool empty() const { return listed_count_ == 0; }

  void Add(Range cards) {
    for (Address address = cards.begin; address < cards.end(); address += kCardBytes) {
      const size_t card = (address - base_) / kCardBytes;
      const size_t index = card / Bitmap::kBitsPerWord;
      if (words_[index] == 0) listed_[listed_count_++] = index;
      Bitmap(words_).Set(card);
    }
  }

  // Removes up to about `budget_bytes` of cards, and passes them to `scan(std::span<const Range>)`.
  template <class Function>
  void TakeSome(size_t budget_bytes, Function scan) {
    constexpr size_t kRangeCostBytes = 2 * kCardBytes;  // A card by itself costs a miss or two.
    std::array<Range, kCardBatchRanges + Bitmap::kBitsPerWord / 2> batch;
    size_t count = 0;
    while (budget_bytes != 0 && count < kCardBatchRanges && !empty()) {
      const size_t index = listed_[--listed_count_];
      Word bits = std::exchange(words_[index], 0);
      const Address first = base_ + index * Bitmap::kBitsPerWord * kCardBytes;
      Bitmap(&bits).ForEachRun(0, Bitmap::kBitsPerWord, [&](size_t begin, size_t end) {
        const Range cards{first + begin * kCardBytes, (end - begin) * kCardBytes};
        budget_bytes = Excess(budget_bytes, cards.bytes + kRangeCostBytes);
        batch[count++] = cards;
      });
    }
    scan(std::span<const Range>(batch.data(), count));
  }
  void Clear() {
    while (!empty()) words_[listed_[--listed_count_]] = 0;
  }

  // Gives the tables' memory back, if the set is empty.
  void Release(const Pages& pages) const {
    if (!empty()) return;
    pages.Discard(bits_);
    pages.Discard(list_);
  }

 private:
  const Address base_;
  const Range bits_;
  const Range list_;
  Word* const words_;     // A bit for each card.
  size_t* const listed_;  // The index of each word that is not zero.
  size_t listed_count_ = 0;
};

}  // namespace tenure::internal

#endif  // TENURE_BARRIER_CARD_SET_H_
