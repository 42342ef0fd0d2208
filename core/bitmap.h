// A view of bits in memory that someone else owns. Ranges are half-open.
#ifndef TENURE_CORE_BITMAP_H_
#define TENURE_CORE_BITMAP_H_

#include <algorithm>
#include <bit>
#include <cstddef>

#include "platform/address.h"

namespace tenure::internal {

class Bitmap {
 public:
  static constexpr size_t kBitsPerWord = 64;

  explicit Bitmap(Word* words) : words_(words) {}

  Word* words() const { return words_; }

  bool Test(size_t bit) const { return (words_[bit / kBitsPerWord] >> bit % kBitsPerWord) & 1; }
  void Set(size_t bit) { words_[bit / kBitsPerWord] |= Word{1} << bit % kBitsPerWord; }

  // For bits that several threads set.
  Word LoadShared(size_t index) const { return __atomic_load_n(words_ + index, __ATOMIC_RELAXED); }
  bool TestShared(size_t bit) const {
    return (LoadShared(bit / kBitsPerWord) >> bit % kBitsPerWord) & 1;
  }
  // Returns those of `bits` that were set already.
  Word SetShared(size_t index, Word bits) {
    return __atomic_fetch_or(words_ + index, bits, __ATOMIC_RELAXED) & bits;
  }

  // Cheaper, but one that another thread sets meanwhile in the same word may be lost.
  void SetOrLose(size_t bit) {
    const size_t index = bit / kBitsPerWord;
    __atomic_store_n(words_ + index, LoadShared(index) | Word{1} << bit % kBitsPerWord,
                     __ATOMIC_RELAXED);
  }

  [[gnu::always_inline]] void SetRange(size_t begin, size_t end) {
    ForEachWord(begin, end, [](Word& word, Word mask) { word |= mask; });
  }
  void SetRangeShared(size_t begin, size_t end) {
    ForEachWord(begin, end, [](Word& word, Word mask) {
      // No other thread sets a bit of a word that is wholly in the range.
      mask == ~Word{0} ? __atomic_store_n(&word, mask, __ATOMIC_RELAXED)
                       : static_cast<void>(__atomic_fetch_or(&word, mask, __ATOMIC_RELAXED));
    });
  }
  void ClearRange(size_t begin, size_t end) {
    ForEachWord(begin, end, [](Word& word, Word mask) { word &= ~mask; });
  }
  size_t Count(size_t begin, size_t end) const {
    size_t count = 0;
    ForEachWord(begin, end, [&](Word word, Word mask) { count += std::popcount(word & mask); });
    return count;
  }

  // The first such bit, or `end`.
  size_t FindSet(size_t begin, size_t end) const { return Find(begin, end, 0); }
  size_t FindClear(size_t begin, size_t end) const { return Find(begin, end, ~Word{0}); }

  // Calls `function(begin, end)` for each longest run of set bits.
  template <class Function>
  void ForEachRun(size_t begin, size_t end, Function function) const {
    while ((begin = FindSet(begin, end)) < end) {
      const size_t run_end = FindClear(begin, end);
      function(begin, run_end);
      begin = run_end;
    }
  }

 private:
  template <class Function>
  [[gnu::always_inline]] void ForEachWord(size_t begin, size_t end, Function function) const {
    if (begin == end) return;
    Word* word = words_ + begin / kBitsPerWord;
    Word* const last = words_ + (end - 1) / kBitsPerWord;
    Word mask = ~Word{0} << begin % kBitsPerWord;
    for (; word != last; ++word) {
      function(*word, mask);
      mask = ~Word{0};
    }
    function(*word, mask & ~Word{0} >> (0 - end) % kBitsPerWord);
  }

  size_t Find(size_t bit, size_t end, Word flip) const {
    if (bit >= end) return end;
    size_t index = bit / kBitsPerWord;
    Word found = (words_[index] ^ flip) & ~Word{0} << bit % kBitsPerWord;
    for (const size_t last = (end - 1) / kBitsPerWord; found == 0; found = words_[++index] ^ flip) {
      if (index == last) return end;
    }
    return std::min(end, index * kBitsPerWord + std::countr_zero(found));
  }

  Word* words_;
};

}  // namespace tenure::internal

#endif  // TENURE_CORE_BITMAP_H_
