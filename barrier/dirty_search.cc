#include "barrier/dirty_search.h"

#include <bit>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace tenure::internal {

size_t TakeDirtyPortable(bool* group, uint16_t* indices) {
  static_assert(std::endian::native == std::endian::little);
  size_t count = 0;
  for (size_t base = 0; base < kCardGroup; base += sizeof(uint64_t)) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, group + base, sizeof(bytes));
    for (; bytes != 0; bytes &= bytes - 1) indices[count++] = base + std::countr_zero(bytes) / 8;
  }
  if (count != 0) std::memset(group, 0, kCardGroup);
  return count;
}

#if defined(__x86_64__)
namespace {

[[gnu::target("avx2")]] uint64_t DirtyBits(const bool* bytes) {
  const __m256i cards = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
  return static_cast<uint32_t>(_mm256_movemask_epi8(_mm256_slli_epi16(cards, 7)));
}

[[gnu::target("avx2")]] size_t TakeDirtyAvx2(bool* group, uint16_t* indices) {
  size_t count = 0;
  for (size_t base = 0; base < kCardGroup; base += 64) {
    uint64_t bits = DirtyBits(group + base) | DirtyBits(group + base + 32) << 32;
    for (; bits != 0; bits &= bits - 1) indices[count++] = base + std::countr_zero(bits);
  }
  if (count != 0) std::memset(group, 0, kCardGroup);
  return count;
}

}  // namespace
#endif

TakeDirtyFunction BestTakeDirty() {
#if defined(__x86_64__)
  __builtin_cpu_init();  // A heap may be created by a static constructor.
  if (__builtin_cpu_supports("avx2")) return TakeDirtyAvx2;
#endif
  return TakeDirtyPortable;
}

}  // namespace tenure::internal
