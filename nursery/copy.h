// Copying one small object.
#ifndef TENURE_NURSERY_COPY_H_
#define TENURE_NURSERY_COPY_H_

#include <cstddef>
#include <cstring>

#include "platform/address.h"

namespace tenure::internal {

template <size_t kEndBytes>
[[gnu::always_inline]] inline void CopyEnds(Address to, Address from, size_t bytes) {
  std::memcpy(At(to), At(from), kEndBytes);
  std::memcpy(At(to + bytes - kEndBytes), At(from + bytes - kEndBytes), kEndBytes);
}

// Copies from 16 to 64 bytes without a call, and returns false for any other size.
[[gnu::always_inline]] inline bool CopyTiny(Address to, Address from, size_t bytes) {
  if (bytes - 16 <= 16) [[likely]] {
    CopyEnds<16>(to, from, bytes);
  } else if (bytes - 32 <= 32) {
    CopyEnds<32>(to, from, bytes);
  } else {
    return false;
  }
  return true;
}

// Given a bound on the size, GCC would use `rep movs`, which is slow to start.
[[gnu::always_inline]] inline void CopyAny(Address to, Address from, size_t bytes) {
  __asm__("" : "+r"(bytes));
  std::memcpy(At(to), At(from), bytes);
}

// For an object whose header another thread may be writing.
[[gnu::always_inline]] inline void CopyPayload(Address to, Address from, size_t bytes) {
  if (bytes == kWordBytes) {
    *At(to) = *At(from);
  } else if (!CopyTiny(to, from, bytes)) {
    CopyAny(to, from, bytes);
  }
}

[[gnu::always_inline]] inline void CopyObject(Address to, Address from, size_t bytes) {
  if (!CopyTiny(to, from, bytes)) CopyAny(to, from, bytes);
}

}  // namespace tenure::internal

#endif  // TENURE_NURSERY_COPY_H_
