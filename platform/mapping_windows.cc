#ifdef _WIN32

#include <windows.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "platform/fatal.h"
#include "platform/mapping.h"

namespace tenure::internal {

size_t SystemPageBytes() {
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  return system.dwPageSize;
}

// An address is a demand here, and not a hint.
Address MapAddresses(Address hint, size_t bytes) {
  void* mapping = VirtualAlloc(At<void>(hint), bytes, MEM_RESERVE, PAGE_NOACCESS);
  return mapping == nullptr && hint != 0 ? MapAddresses(0, bytes) : AddressOf(mapping);
}

void* MapMemory(size_t bytes) {
  return VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void* RemapMemory(void* memory, size_t bytes, size_t new_bytes) {
  void* moved = MapMemory(new_bytes);
  if (moved == nullptr) return nullptr;
  std::memcpy(moved, memory, std::min(bytes, new_bytes));
  Unmap({AddressOf(memory), bytes});
  return moved;
}

void Unmap(Range range) {
  if (!range.empty()) VirtualFree(At<void>(range.begin), 0, MEM_RELEASE);
}

bool CommitPages(Range range) {
  return VirtualAlloc(At<void>(range.begin), range.bytes, MEM_COMMIT, PAGE_READWRITE) != nullptr;
}

void DecommitPages(Range range) { VirtualFree(At<void>(range.begin), range.bytes, MEM_DECOMMIT); }

// Only a fresh commit is sure to read as zero. If the system is at its commit limit, another
// process can take the room in between, and the system may need a moment to grow its paging file.
bool ResetPages(Range range) {
  constexpr int kTries = 100;
  constexpr DWORD kMillisecondsBetween = 20;
  if (VirtualFree(At<void>(range.begin), range.bytes, MEM_DECOMMIT) == 0) return false;
  for (int tries = 1; !CommitPages(range); ++tries) {
    if (tries == kTries) Fatal("Windows is out of memory, and has taken some of the heap's.");
    Sleep(kMillisecondsBetween);
  }
  return true;
}

// MEM_RESET is for committed pages. Unlocking pages that are not locked takes them out of the
// working set.
bool DiscardPages(Range range) {
  for (Address begin = range.begin; begin < range.end();) {
    MEMORY_BASIC_INFORMATION region;
    if (VirtualQuery(At<void>(begin), &region, sizeof(region)) == 0) return false;
    const size_t bytes = std::min<size_t>(region.RegionSize, range.end() - begin);
    if (region.State == MEM_COMMIT) {
      if (VirtualAlloc(At<void>(begin), bytes, MEM_RESET, PAGE_READWRITE) == nullptr) return false;
      VirtualUnlock(At<void>(begin), bytes);
    }
    begin += bytes;
  }
  return true;
}

bool PopulatePages(Range /*range*/) { return false; }

// Large pages need a privilege, and cannot be committed bit by bit.
void AdviseHugePages(Range /*range*/, bool /*are_wanted*/) {}

}  // namespace tenure::internal

#endif
