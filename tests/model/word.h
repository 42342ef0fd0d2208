// Words of the real heap, read and written without regard to their C++ type.
#ifndef TENURE_TESTS_MODEL_WORD_H_
#define TENURE_TESTS_MODEL_WORD_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tenure/heap.h"

namespace tenure::model {

using Word = uint64_t;
inline constexpr size_t kWordBytes = sizeof(Word);

constexpr size_t WordsFor(size_t bytes) { return (bytes + kWordBytes - 1) / kWordBytes; }

template <class T = void>
T* As(Word address) {
  return reinterpret_cast<T*>(address);
}

inline Word WordOf(const void* pointer) { return reinterpret_cast<Word>(pointer); }

// Missing bytes read as zero.
inline Word Peek(Word address, size_t bytes = kWordBytes) {
  Word word = 0;
  std::memcpy(&word, As(address), bytes);
  return word;
}

inline void Poke(Word address, Word word, size_t bytes = kWordBytes) {
  std::memcpy(As(address), &word, bytes);
}

// The API takes a slot's kind from its type. This calls `function` with `word` as that type.
template <class Function>
void WithKind(SlotKind kind, Word word, Function function) {
  if (kind == SlotKind::kPointer) {
    function(As(word));
  } else {
    function(word);
  }
}

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_WORD_H_
