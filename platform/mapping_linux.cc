#ifdef __linux__

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>

#include "platform/mapping.h"

namespace tenure::internal {
namespace {

constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS;

void* UnlessFailed(void* mapping) { return mapping == MAP_FAILED ? nullptr : mapping; }

}  // namespace

size_t SystemPageBytes() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

Address MapAddresses(Address hint, size_t bytes) {
  return AddressOf(
      UnlessFailed(mmap(At<void>(hint), bytes, PROT_NONE, kAnonymous | MAP_NORESERVE, -1, 0)));
}

void* MapMemory(size_t bytes) {
  return UnlessFailed(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, kAnonymous, -1, 0));
}

void* RemapMemory(void* memory, size_t bytes, size_t new_bytes) {
  return UnlessFailed(mremap(memory, bytes, new_bytes, MREMAP_MAYMOVE));
}

void Unmap(Range range) {
  if (!range.empty()) munmap(At<void>(range.begin), range.bytes);
}

bool CommitPages(Range range) {
  return mprotect(At<void>(range.begin), range.bytes, PROT_READ | PROT_WRITE) == 0;
}

void DecommitPages(Range range) {
  // If either call fails the pages merely stay usable, which nothing depends on.
  ResetPages(range);
  mprotect(At<void>(range.begin), range.bytes, PROT_NONE);
}

// The kernel refuses to drop locked pages.
bool ResetPages(Range range) {
  return madvise(At<void>(range.begin), range.bytes, MADV_DONTNEED) == 0;
}

bool DiscardPages(Range range) { return ResetPages(range); }

bool PopulatePages(Range range) {
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, of Linux 5.14. Older headers lack it.
  return madvise(At<void>(range.begin), range.bytes, kPopulateWrite) == 0;
}

void AdviseHugePages(Range range, bool are_wanted) {
  madvise(At<void>(range.begin), range.bytes, are_wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

}  // namespace tenure::internal

#endif
