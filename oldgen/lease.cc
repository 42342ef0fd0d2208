#include "oldgen/lease.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <span>

namespace tenure::internal {
namespace {

// With this much, the slow path is a small part of allocating.
constexpr size_t kEnoughBytes = 2 * kKiB;

}  // namespace

void Lease::Begin(OldSpace& old, SizeClass size_class, Range first, bool looks_ahead) {
  count_ = current_ = 0;
  size_t bytes = 0;
  for (Range run = first; !run.empty();) {
    old.Lease(size_class, run);
    runs_[count_++] = {run, run.begin};
    bytes += run.bytes;
    if (!looks_ahead || count_ == wanted_ || bytes >= kEnoughBytes) break;
    run = OldSpace::Shorten(old.ClaimInBlock(size_class, LeastBytesOf(size_class)), 0);
    // A top between two runs that touch could be in either.
    if (run.begin == runs_[count_ - 1].range.end()) break;
  }
}

size_t Lease::IndexAt(Address top) const {
  size_t index = 0;
  while (top > runs_[index].range.end()) ++index;
  return index;
}

Range Lease::Advance(Address top, size_t bytes) {
  for (size_t next = current_ + 1; next < count_; ++next) {
    if (runs_[next].range.bytes < bytes) continue;
    runs_[current_].top = top;
    // A fork must not find the buffer in the next run with this one's objects unrecorded.
    std::atomic_signal_fence(std::memory_order_release);
    current_ = next;
    return runs_[next].range;
  }
  return {};
}

std::span<const Lease::Run> Lease::End(OldSpace& old, SizeClass size_class, Address top) {
  const size_t last = IndexAt(top);
  runs_[last].top = top;
  for (const Run& run : runs()) old.EndLease(size_class, run.range, run.filled());
  old.Rewind(size_class, runs_[last].range, top);
  // A program that mixes classes of sizes would give back most of a long lease.
  wanted_ = std::min(2 * (last + 1), kMostRuns);
  return runs().first(last + 1);
}

}  // namespace tenure::internal
