// The runs of old space that one allocation buffer holds.
//
// Where objects have died one by one, most holes take one or two. So a buffer leases several at a
// time, and goes from one to the next without the heap's lock.
#ifndef TENURE_OLDGEN_LEASE_H_
#define TENURE_OLDGEN_LEASE_H_

#include <array>
#include <cstddef>
#include <span>

#include "oldgen/old_space.h"
#include "platform/address.h"

namespace tenure::internal {

// `top` is the buffer's bump pointer, which alone says which run it is in.
class Lease {
 public:
  struct Run {
    Range range;
    Address top = 0;  // Once the buffer has left it.

    Range filled() const { return Range::Between(range.begin, top); }
  };

  // `first` has been claimed for `size_class`. With `looks_ahead`, the next holes of its block may
  // be taken too.
  void Begin(OldSpace& old, SizeClass size_class, Range first, bool looks_ahead);
  // In address order.
  std::span<const Run> runs() const { return {runs_.data(), count_}; }
  Range RunAt(Address top) const { return runs_[IndexAt(top)].range; }

  // Leaves the current run for the next with room, if there is one. It needs no lock.
  Range Advance(Address top, size_t bytes);
  // Gives back what was not filled. Returns the runs that were reached.
  std::span<const Run> End(OldSpace& old, SizeClass size_class, Address top);

 private:
  static constexpr size_t kMostRuns = 32;

  size_t IndexAt(Address top) const;

  std::array<Run, kMostRuns> runs_;
  size_t count_ = 0;
  size_t current_ = 0;
  size_t wanted_ = 1;
};

}  // namespace tenure::internal

#endif  // TENURE_OLDGEN_LEASE_H_
