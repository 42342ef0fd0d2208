#include "tests/model/encoding.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <span>
#include <vector>

namespace tenure::model {
namespace {

constexpr Word kTop16 = 0xFFFF'0000'0000'0000;
constexpr Word kTop17 = 0xFFFF'8000'0000'0000;
constexpr Word kLow3 = 7;

constexpr const char* kNames[] = {
    "no tags",    "low bit clear",    "low bit set", "several low tags",
    "NaN-boxing", "47-bit addresses", "random tags",
};

std::vector<ReferenceTag> RandomTags(Choices& choices) {
  // Every tag agrees on one bit, so that some words are immediates.
  const Word common = Word{1} << choices.OneOf({0, 1, 2, 48, 55, 63});
  const Word common_pattern = choices.OneIn(2) ? common : 0;
  const Word usable = choices.OneOf({kLow3, kTop16, kTop16 | kLow3, kTop17 | kLow3});
  std::vector<ReferenceTag> tags(choices.Between(1, 8));
  for (ReferenceTag& tag : tags) {
    tag.mask = (choices.Bits() & usable) | common;
    tag.pattern = (choices.Bits() & tag.mask & ~common) | common_pattern;
  }
  return tags;
}

std::vector<ReferenceTag> TagsOf(size_t name, Choices& choices) {
  switch (name) {
    case 0:
      return {};
    case 1:
      return {{1, 0}};
    case 2:
      return {{1, 1}};
    case 3:
      return {{kLow3, 1}, {kLow3, 2}, {kLow3, 7}};
    case 4:
      return {{kTop16, 0xFFFC'0000'0000'0000},
              {kTop16, 0xFFFE'0000'0000'0000},
              {kTop16, 0x7FF9'0000'0000'0000}};
    case 5:
      return {{kTop17, 0xFFFB'0000'0000'0000}, {kTop17, 0xFFFD'8000'0000'0000}};
    default:
      return RandomTags(choices);
  }
}

}  // namespace

std::span<const char* const> EncodingNames() { return kNames; }

Encoding ChooseEncoding(Choices& choices) {
  const size_t name = choices.Below(std::size(kNames));
  Encoding encoding;
  encoding.name = kNames[name];
  encoding.tags = TagsOf(name, choices);
  encoding.address_mask = ~(kTop16 | kLow3);
  for (const ReferenceTag& tag : encoding.tags) encoding.address_mask &= ~tag.mask;

  const auto classify = [&](Word bits) {
    const bool is_reference =
        std::any_of(encoding.tags.begin(), encoding.tags.end(),
                    [&](const ReferenceTag& tag) { return (bits & tag.mask) == tag.pattern; });
    (is_reference ? encoding.reference_bits : encoding.immediate_bits).push_back(bits);
  };
  for (const ReferenceTag& tag : encoding.tags) {
    classify(0);  // A bare address: under NaN-boxing, a tiny double.
    classify(tag.pattern);
    // Bits in neither the mask nor the address must survive a move too.
    classify(tag.pattern | (choices.Bits() & ~encoding.address_mask & ~tag.mask));
    for (Word bit = 1; bit != 0; bit <<= 1) {
      if ((tag.mask & bit) != 0) classify(tag.pattern ^ bit);  // A near miss.
    }
  }
  return encoding;
}

}  // namespace tenure::model
