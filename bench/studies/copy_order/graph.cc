#include "bench/studies/copy_order/graph.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace tenure::studies {
namespace {

uint32_t NodeOrNull(size_t node, size_t nodes) { return node < nodes ? node : Graph::kNull; }

}  // namespace

Graph Graph::List(size_t bytes) {
  const size_t nodes = bytes / (Node::BytesWith(2) + Node::BytesWith(0)) * 2;
  Graph graph;
  for (uint32_t cell = 0; cell < nodes; cell += 2) {
    graph.Add(std::array{cell + 1, NodeOrNull(cell + 2, nodes)});
    graph.Add({});
  }
  return graph;
}

Graph Graph::Lists(size_t bytes, size_t count) {
  const size_t nodes = 1 + bytes / Node::BytesWith(1) / count * count;
  std::vector<uint32_t> heads(count);
  std::iota(heads.begin(), heads.end(), 1);
  Graph graph;
  graph.Add(heads);
  for (size_t cell = 1; cell < nodes; ++cell)
    graph.Add(std::array{NodeOrNull(cell + count, nodes)});
  return graph;
}

Graph Graph::Tree(size_t bytes, size_t fan_out) {
  const size_t nodes = bytes / Node::BytesWith(fan_out);
  std::vector<uint32_t> children(fan_out);
  Graph graph;
  for (size_t node = 0; node < nodes; ++node) {
    for (size_t i = 0; i < fan_out; ++i) children[i] = NodeOrNull(node * fan_out + i + 1, nodes);
    graph.Add(children);
  }
  return graph;
}

void Graph::Add(std::span<const uint32_t> children) {
  edges_.insert(edges_.end(), children.begin(), children.end());
  first_edges_.push_back(edges_.size());
}

Node* Graph::Build(absl::FunctionRef<Node*(size_t slots)> allocate) {
  if (placement_.size() != nodes()) {
    placement_.resize(nodes());
    std::iota(placement_.begin(), placement_.end(), 0);
    std::shuffle(placement_.begin(), placement_.end(), std::mt19937());
    addresses_.resize(nodes());
  }
  for (const uint32_t node : placement_) addresses_[node] = allocate(children(node).size());
  for (size_t node = 0; node < nodes(); ++node) {
    addresses_[node]->key = node;
    Node** slot = addresses_[node]->slots().data();
    for (const uint32_t child : children(node)) {
      *slot++ = child == kNull ? nullptr : addresses_[child];
    }
  }
  return addresses_[0];
}

}  // namespace tenure::studies
