// Each system's calls for virtual memory. The collector uses them through pages.h and buffer.h.
#ifndef TENURE_PLATFORM_MAPPING_H_
#define TENURE_PLATFORM_MAPPING_H_

#include <cstddef>

#include "platform/address.h"

namespace tenure::internal {

// Windows frees a mapping only as a whole.
#ifdef _WIN32
inline constexpr bool kUnmapsInParts = false;
#else
inline constexpr bool kUnmapsInParts = true;
#endif

size_t SystemPageBytes();

// Inaccessible addresses, at `hint` if that is free, or else anywhere. Returns 0 if it fails.
Address MapAddresses(Address hint, size_t bytes);
// Pages that read as zero, or null.
void* MapMemory(size_t bytes);
// Resizes what MapMemory gave, and may move it. Null leaves it as it was.
void* RemapMemory(void* memory, size_t bytes, size_t new_bytes);
void Unmap(Range range);

// These take whole pages of one mapping, and at least one.

// Pages that are accessible already keep their contents.
bool CommitPages(Range range);
void DecommitPages(Range range);
// Frees the memory of accessible pages, which then read as zero. False if nothing has changed.
bool ResetPages(Range range);
// The system may take the memory. Until it is written, each page reads as before or as zero.
bool DiscardPages(Range range);
// Faults accessible pages in, and leaves their contents. False if the system will not.
bool PopulatePages(Range range);
void AdviseHugePages(Range range, bool are_wanted);

}  // namespace tenure::internal

#endif  // TENURE_PLATFORM_MAPPING_H_
