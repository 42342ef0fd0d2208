#include "oldgen/tenured_range.h"

#include <algorithm>
#include <utility>

#include "platform/poison.h"

namespace tenure::internal {

TenuredRange::TenuredRange(Range range, SideTables tables, Pages pages, bool poisons,
                           size_t most_helpers)
    : range_(range),
      tables_(std::move(tables)),
      pages_(pages),
      poisons_(poisons),
      prefaulter_(most_helpers, [this](size_t near, size_t far) {
        tables_.Populate(kOldEnd, near, far);
        return pages_.Populate(Span(kOldEnd, near, far));
      }) {}

TenuredRange::~TenuredRange() {
  if (!poisons_) return;
  // A sanitizer's marks would outlive the mapping.
  for (const End end : {kOldEnd, kLargeEnd}) AllowToSanitizer(Span(end, 0, accessible_bytes_[end]));
}

bool TenuredRange::Extend(End end, size_t bytes) {
  size_t& accessible = accessible_bytes_[end];
  if (bytes <= accessible) return true;
  const size_t wanted = RoundUp(bytes, kHugePageBytes);
  if (wanted > range_.bytes - accessible_bytes_[end == kOldEnd ? kLargeEnd : kOldEnd]) return false;
  if (!tables_.Cover(end, wanted) || !Pages::Commit(Span(end, accessible, wanted))) return false;
  // A small space never pays for a huge page.
  if (const size_t huge_from = std::max(accessible, kHugePageBytes); huge_from < wanted) {
    pages_.PreferHugePages(Span(end, huge_from, wanted));
    has_huge_pages_[end] = true;
  }
  accessible = wanted;
  return true;
}

void TenuredRange::Truncate(End end, size_t bytes) {
  size_t& accessible = accessible_bytes_[end];
  if (end == kOldEnd) prefaulter_.Forget(bytes);
  if (poisons_) AllowToSanitizer(Span(end, bytes, accessible));
  pages_.Release(Span(end, bytes, accessible));
  tables_.Discard(end, bytes, accessible);
  const size_t kept = RoundUp(bytes, kHugePageBytes);
  if (kept == accessible) return;
  Pages::Decommit(Span(end, kept, accessible));
  accessible = kept;
}

void TenuredRange::Release(End end, size_t near, size_t far) {
  if (end == kOldEnd) prefaulter_.Stop();
  // Otherwise the kernel would in time fill the gap again, to rebuild a huge page.
  if (has_huge_pages_[end]) Pages::ForbidHugePages(Span(end, 0, accessible_bytes_[end]));
  has_huge_pages_[end] = false;
  if (poisons_) AllowToSanitizer(Span(end, near, far));
  pages_.Release(Span(end, near, far));
  tables_.Discard(end, near, far);
}

}  // namespace tenure::internal
