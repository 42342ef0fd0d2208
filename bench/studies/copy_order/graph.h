// Graphs, described apart from any heap so that every contender gets the same one.
#ifndef BENCH_STUDIES_COPY_ORDER_GRAPH_H_
#define BENCH_STUDIES_COPY_ORDER_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "bench/studies/copy_order/node.h"

namespace tenure::studies {

// Nodes are numbered from 0, the root. A node's number is its key.
class Graph {
 public:
  static constexpr uint32_t kNull = UINT32_MAX;

  // Each of these makes about `bytes` of nodes.
  static Graph List(size_t bytes);                 // Cons cells, each with a boxed value.
  static Graph Lists(size_t bytes, size_t count);  // A table of lists of equal length.
  static Graph Tree(size_t bytes, size_t fan_out);

  // Adds the next node.
  void Add(std::span<const uint32_t> children);

  // Allocates the nodes in a random order, the same each time, and returns the root.
  Node* Build(absl::FunctionRef<Node*(size_t slots)> allocate);

  std::span<const uint32_t> children(size_t node) const {
    return std::span(edges_).subspan(first_edges_[node],
                                     first_edges_[node + 1] - first_edges_[node]);
  }
  size_t nodes() const { return first_edges_.size() - 1; }
  size_t bytes() const { return nodes() * Node::BytesWith(0) + edges_.size() * sizeof(Node*); }

 private:
  std::vector<uint32_t> first_edges_ = {0};
  std::vector<uint32_t> edges_;
  std::vector<uint32_t> placement_;
  std::vector<Node*> addresses_;
};

}  // namespace tenure::studies

#endif  // BENCH_STUDIES_COPY_ORDER_GRAPH_H_
