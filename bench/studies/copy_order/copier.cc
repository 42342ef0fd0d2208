#include "bench/studies/copy_order/copier.h"

#include <sys/mman.h>

#include <cstring>
#include <utility>

#include "bench/studies/common/command.h"

namespace tenure::studies {
namespace {

constexpr size_t kHugePageBytes = 2 * kMiB;

size_t WholeHugePages(size_t bytes) { return internal::RoundUp(bytes, kHugePageBytes); }
size_t MappedBytes(size_t half_bytes) { return 2 * WholeHugePages(half_bytes) + kHugePageBytes; }

}  // namespace

const char* OrderName(Order order) {
  constexpr const char* kNames[] = {"Cheney", "depth-first", "Moon", "hierarchical"};
  return kNames[static_cast<int>(order)];
}

Copier::Copier(size_t half_bytes, Tuning tuning)
    : half_bytes_(half_bytes),
      tuning_(tuning),
      mapping_(mmap(nullptr, MappedBytes(half_bytes), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
      stack_(half_bytes / sizeof(Node*)),
      pages_(half_bytes / tuning.page_bytes + 1) {
  if (mapping_ == MAP_FAILED) Fail("out of memory");
  // The library asks for huge pages from this size too.
  if (half_bytes >= kHugePageBytes) madvise(mapping_, MappedBytes(half_bytes), MADV_HUGEPAGE);
  free_ = halves_[0] = WholeHugePages(reinterpret_cast<uintptr_t>(mapping_));
  halves_[1] = halves_[0] + WholeHugePages(half_bytes);
  // No page fault is to be timed.
  for (const uintptr_t half : halves_) std::memset(reinterpret_cast<void*>(half), 0, half_bytes);
}

Copier::~Copier() { munmap(mapping_, MappedBytes(half_bytes_)); }

Node* Copier::Allocate(size_t slots) {
  Node* const node = reinterpret_cast<Node*>(free_ + internal::kWordBytes);
  node->header() = internal::SmallHeader(1, Node::BytesWith(slots) - internal::kWordBytes);
  free_ += node->bytes();
  return node;
}

Node* Copier::Collect(Node* root, Order order) {
  const auto run = [&](const auto& scans) {
    if (order == Order::kCheney) return scans.Cheney(&root);
    if (order == Order::kDepthFirst) return scans.DepthFirst(&root, stack_.data());
    if (order == Order::kMoon) return scans.Moon(&root);
    return scans.Hierarchical(&root, pages_.data());
  };
  free_ = tuning_.prefetches
              ? run(Scans<true>(halves_[0], half_bytes_, halves_[1], tuning_.page_bytes))
              : run(Scans<false>(halves_[0], half_bytes_, halves_[1], tuning_.page_bytes));
  std::swap(halves_[0], halves_[1]);
  return root;
}

}  // namespace tenure::studies
