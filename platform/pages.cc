#include "platform/pages.h"

#include <cstddef>
#include <cstring>

#include "platform/address.h"
#include "platform/mapping.h"

namespace tenure::internal {
namespace {

// The system takes a free address that it is offered, and otherwise chooses. Linux chooses high.
Range MapBelow(size_t bytes, Address ceiling) {
  for (Address hint = 0; hint < ceiling; hint += RoundUp(bytes, 16 * kGiB)) {
    const Range mapped{MapAddresses(hint, bytes), bytes};
    if (mapped.begin == 0) break;
    if (mapped.end() <= ceiling) return mapped;
    Unmap(mapped);
  }
  return {};
}

}  // namespace

Reservation::Reservation(size_t bytes, size_t alignment, Address ceiling) {
  const Range mapped = MapBelow(bytes + alignment, ceiling);
  if (mapped.empty()) return;
  range_ = {RoundDown(mapped.end(), alignment) - bytes, bytes};
  owned_ = kUnmapsInParts ? range_ : mapped;
  Unmap(Range::Between(mapped.begin, owned_.begin));
  Unmap(Range::Between(owned_.end(), mapped.end()));
  // Where huge pages are the system's default, they would make an idle heap cost megabytes.
  Pages::ForbidHugePages(range_);
}

Reservation Reservation::SplitOff(size_t bytes) {
  range_.bytes -= bytes;
  Reservation rest;
  rest.range_ = {range_.end(), bytes};
  if (kUnmapsInParts) {
    owned_ = range_;
    rest.owned_ = rest.range_;
  }
  return rest;
}

Reservation::~Reservation() { Unmap(owned_); }

Pages::Pages(size_t page_bytes, bool allows_huge)
    : page_bytes_(page_bytes != 0 ? page_bytes : SystemPageBytes()), allows_huge_(allows_huge) {}

bool Pages::Commit(Range range) { return range.empty() || CommitPages(range); }

void Pages::Decommit(Range range) {
  if (!range.empty()) DecommitPages(range);
}

Range Pages::WholePagesIn(Range range) const {
  const Address begin = RoundUp(range.begin, page_bytes_);
  return {begin, Excess(RoundDown(range.end(), page_bytes_), begin)};
}

void Pages::Discard(Range range) const {
  const Range whole = WholePagesIn(range);
  if (!whole.empty()) DiscardPages(whole);
}

// Callers rely on released pages reading as zero.
void Pages::Release(Range range) const {
  const Range whole = WholePagesIn(range);
  if (!whole.empty() && !ResetPages(whole)) std::memset(At<void>(whole.begin), 0, whole.bytes);
}

void Pages::ZeroLazily(Range range) const {
  const Range whole = WholePagesIn(range);
  std::memset(At<void>(range.begin), 0, whole.begin - range.begin);
  Release(whole);
  std::memset(At<void>(whole.end()), 0, range.end() - whole.end());
}

bool Pages::Populate(Range range) const {
  const Range whole = WholePagesIn(range);
  return whole.empty() || PopulatePages(whole);
}

void Pages::PreferHugePages(Range range) const {
  if (allows_huge_) AdviseHugePages(range, true);
}

void Pages::ForbidHugePages(Range range) { AdviseHugePages(range, false); }

}  // namespace tenure::internal
