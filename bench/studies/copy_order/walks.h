// What the program does with a tree, or with lists, after a collection.
#ifndef BENCH_STUDIES_COPY_ORDER_WALKS_H_
#define BENCH_STUDIES_COPY_ORDER_WALKS_H_

#include <cstddef>
#include <cstdint>

#include "bench/studies/copy_order/node.h"

namespace tenure::studies {

struct Walked {
  bool operator==(const Walked&) const = default;

  uint64_t nodes = 0;
  uint64_t key_sum = 0;
};

// Visits every node in preorder. It recurses on all children but the last.
Walked Traverse(Node* root);

// Goes from the root to a leaf by random children, again and again, until it has visited `nodes`.
// As in a search tree, each choice needs the node's key. Every node must have a slot.
Walked Search(Node* root, size_t nodes);

}  // namespace tenure::studies

#endif  // BENCH_STUDIES_COPY_ORDER_WALKS_H_
