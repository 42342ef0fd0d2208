// One small semispace copier, with four orders in which it can copy.
#ifndef BENCH_STUDIES_COPY_ORDER_COPIER_H_
#define BENCH_STUDIES_COPY_ORDER_COPIER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bench/studies/copy_order/node.h"
#include "bench/studies/copy_order/scans.h"

namespace tenure::studies {

enum class Order : uint8_t {
  kCheney,        // Breadth-first.
  kDepthFirst,    // Fenichel and Yochelson's, with an explicit stack.
  kMoon,          // Approximately depth-first: the page being filled is scanned first.
  kHierarchical,  // Wilson, Lam and Moher's: as Moon's, but no slot is scanned twice.
};

inline constexpr Order kOrders[] = {Order::kCheney, Order::kDepthFirst, Order::kMoon,
                                    Order::kHierarchical};

const char* OrderName(Order order);

class Copier {
 public:
  struct Tuning {
    size_t page_bytes = 4096;  // A power of two, up to 2 MiB.
    // Cheney's scan prefetches ahead in its queue, as the library's does. The others reach a copy's
    // children soon, so they prefetch them when they make it.
    bool prefetches = true;
  };

  Copier(size_t half_bytes, Tuning tuning);
  ~Copier();
  Copier(const Copier&) = delete;
  Copier& operator=(const Copier&) = delete;

  // Drops every node.
  void Clear() { free_ = halves_[0]; }

  // The node must fit. Its key and slots are not initialised.
  Node* Allocate(size_t slots);

  // Copies what `root` reaches into the other half, and returns the root's copy.
  Node* Collect(Node* root, Order order);

  size_t used_bytes() const { return free_ - halves_[0]; }

 private:
  const size_t half_bytes_;
  const Tuning tuning_;
  void* mapping_;
  uintptr_t halves_[2];  // The current one is first.
  uintptr_t free_;
  std::vector<Node**> stack_;
  std::vector<UnfinishedPage> pages_;
};

}  // namespace tenure::studies

#endif  // BENCH_STUDIES_COPY_ORDER_COPIER_H_
