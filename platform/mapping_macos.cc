// Linux has all of these calls too, so tools/cross/big_pages.cc runs this file there.
#if defined(__APPLE__) || defined(TENURE_MAPS_AS_MACOS)

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "platform/mapping.h"

namespace tenure::internal {
namespace {

void* Map(Range range, int protection, int flags = 0) {
  void* mapping =
      mmap(At<void>(range.begin), range.bytes, protection, MAP_PRIVATE | MAP_ANON | flags, -1, 0);
  return mapping == MAP_FAILED ? nullptr : mapping;
}

// MADV_DONTNEED neither frees nor zeroes here. A new mapping in the same place does both.
bool Replace(Range range, int protection) { return Map(range, protection, MAP_FIXED) != nullptr; }

}  // namespace

size_t SystemPageBytes() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

Address MapAddresses(Address hint, size_t bytes) {
  return AddressOf(Map({hint, bytes}, PROT_NONE));
}

void* MapMemory(size_t bytes) { return Map({0, bytes}, PROT_READ | PROT_WRITE); }

void* RemapMemory(void* memory, size_t bytes, size_t new_bytes) {
  void* moved = MapMemory(new_bytes);
  if (moved == nullptr) return nullptr;
  std::memcpy(moved, memory, std::min(bytes, new_bytes));
  Unmap({AddressOf(memory), bytes});
  return moved;
}

void Unmap(Range range) {
  if (!range.empty()) munmap(At<void>(range.begin), range.bytes);
}

bool CommitPages(Range range) {
  return mprotect(At<void>(range.begin), range.bytes, PROT_READ | PROT_WRITE) == 0;
}

void DecommitPages(Range range) { Replace(range, PROT_NONE); }

bool ResetPages(Range range) { return Replace(range, PROT_READ | PROT_WRITE); }

// Not a new mapping, since the pages may be inaccessible, or be malloc's.
bool DiscardPages(Range range) {
  return madvise(At<void>(range.begin), range.bytes, MADV_FREE) == 0;
}

bool PopulatePages(Range /*range*/) { return false; }

void AdviseHugePages(Range /*range*/, bool /*are_wanted*/) {}

}  // namespace tenure::internal

#endif
