#include "core/encoding.h"

#include <bit>
#include <span>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"

namespace tenure::internal {

absl::StatusOr<Encoding> Encoding::Create(std::span<const ReferenceTag> tags) {
  constexpr Word kAlwaysAddress = 0x0000'7FFF'FFFF'FFF8;
  if (tags.size() > kMaxTags) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "reference_tags: there are %d, and the most is %d; merge some by leaving a bit out of "
        "their mask",
        tags.size(), kMaxTags));
  }
  Encoding encoding;
  for (const ReferenceTag& tag : tags) {
    const char* fault = nullptr;
    if ((tag.mask & kAlwaysAddress) != 0) {
      fault = "the mask covers address bits; it may use only the low 3 and the top 17";
    } else if ((tag.pattern & ~tag.mask) != 0) {
      fault = "the pattern has bits outside the mask, so no word can match";
    }
    if (fault != nullptr) {
      return absl::InvalidArgumentError(
          absl::StrFormat("reference_tags[%d] (mask %#x, pattern %#x): %s", encoding.count_,
                          tag.mask, tag.pattern, fault));
    }
    encoding.address_mask_ &= ~tag.mask;
    encoding.tags_[encoding.count_++] = tag;
  }
  return encoding;
}

// With the top bits ignored, a million hashes would name one of a million objects in about one heap
// of a hundred. So a tag must test most of those bits, as a NaN-box does, or the rest be clear.
bool Encoding::IsLikelyReference(Word word) const {
  constexpr Word kTopBits = 0xFFFF'0000'0000'0000;
  constexpr int kMostSpareBits = 4;
  for (const ReferenceTag& tag : std::span(tags_).first(count_)) {
    if ((word & tag.mask) != tag.pattern) continue;
    const Word spare = kTopBits & ~tag.mask;
    if ((word & spare) == 0 || std::popcount(spare) <= kMostSpareBits) return true;
  }
  return false;
}

}  // namespace tenure::internal
