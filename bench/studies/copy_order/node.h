// The objects of the copy-order study, which are also valid objects of a Tenure heap.
#ifndef BENCH_STUDIES_COPY_ORDER_NODE_H_
#define BENCH_STUDIES_COPY_ORDER_NODE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "tenure/internal/layout.h"

namespace tenure::studies {

// A header, a key, and then references to the end of the object.
struct Node {
  static constexpr size_t BytesWith(size_t slots) { return 16 + 8 * slots; }

  uint64_t& header() { return internal::HeaderOf(this); }
  size_t bytes() { return header() & internal::kHeaderSizeMask; }
  std::span<Node*> slots() { return {reinterpret_cast<Node**>(this + 1), bytes() / 8 - 2}; }

  uint64_t key;
};

}  // namespace tenure::studies

#endif  // BENCH_STUDIES_COPY_ORDER_NODE_H_
