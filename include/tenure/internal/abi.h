// Turning a mismatch between the host's build and the library's into a link error.
#ifndef TENURE_INTERNAL_ABI_H_
#define TENURE_INTERNAL_ABI_H_

// libstdc++'s debug mode lays out containers differently. The tag changes the names of functions
// that take a struct with one in it.
#ifdef _GLIBCXX_DEBUG
#define TENURE_INTERNAL_ABI_TAG [[gnu::abi_tag("built_with_GLIBCXX_DEBUG")]]
#else
#define TENURE_INTERNAL_ABI_TAG
#endif

#endif  // TENURE_INTERNAL_ABI_H_
