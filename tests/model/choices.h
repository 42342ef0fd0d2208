// The decisions that make up a program, drawn from a seed or from a fuzzer's bytes.
//
// A seed must mean the same program with every compiler, so never draw twice where the order of
// evaluation is unspecified, as in two arguments of one call.
#ifndef TENURE_TESTS_MODEL_CHOICES_H_
#define TENURE_TESTS_MODEL_CHOICES_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <span>

namespace tenure::model {

class Choices {
 public:
  explicit Choices(uint64_t seed) : state_(seed) {}
  explicit Choices(std::span<const uint8_t> script) : script_(script), scripted_(true) {}

  // True when a script has run out. Later choices are pseudo-random, so that loops still end.
  bool exhausted() const { return scripted_ && script_.empty(); }

  // Noise for payloads (SplitMix64). It steers nothing, so it takes no bytes from a script.
  uint64_t Bits() {
    uint64_t bits = state_ += 0x9E37'79B9'7F4A'7C15;
    bits = (bits ^ bits >> 30) * 0xBF58'476D'1CE4'E5B9;
    bits = (bits ^ bits >> 27) * 0x94D0'49BB'1331'11EB;
    return bits ^ bits >> 31;
  }

  // `count` is from 1 to 2^32.
  size_t Below(size_t count) {
    if (script_.empty()) return (Bits() >> 32) * count >> 32;
    size_t value = 0;
    for (size_t range = 1; range < count && !script_.empty(); range <<= 8) {
      value = value << 8 | script_.front();
      script_ = script_.subspan(1);
    }
    return value % count;
  }

  size_t Between(size_t least, size_t most) { return least + Below(most - least + 1); }
  bool OneIn(size_t count) { return Below(count) == count - 1; }

  // From 0 to `most`, with every order of magnitude about as likely as any other.
  size_t Scaled(size_t most) {
    return Between(0, std::min(most, size_t{1} << Between(0, std::bit_width(most))));
  }

  template <class T>
  T OneOf(std::initializer_list<T> values) {
    return values.begin()[Below(values.size())];
  }

  template <class Container>
  auto& From(Container& container) {
    return container[Below(std::size(container))];
  }

 private:
  uint64_t state_ = 0;
  std::span<const uint8_t> script_;
  bool scripted_ = false;
};

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_CHOICES_H_
