#include "bench/studies/copy_order/walks.h"

#include <span>

namespace tenure::studies {

Walked Traverse(Node* root) {
  Walked walked;
  for (Node* node = root; node != nullptr;) {
    ++walked.nodes;
    walked.key_sum += node->key;
    const std::span<Node*> slots = node->slots();
    if (slots.empty()) break;
    for (Node* child : slots.first(slots.size() - 1)) {
      if (child == nullptr) continue;
      const Walked below = Traverse(child);
      walked.nodes += below.nodes;
      walked.key_sum += below.key_sum;
    }
    node = slots.back();
  }
  return walked;
}

Walked Search(Node* root, size_t nodes) {
  Walked walked;
  uint64_t random = 1;
  while (walked.nodes < nodes) {
    for (Node* node = root; node != nullptr; ++walked.nodes) {
      walked.key_sum += node->key;
      random = random * 6364136223846793005 + 1442695040888963407;
      const uint32_t draw = (random >> 32) ^ node->key;
      node = node->slots()[draw * node->slots().size() >> 32];
    }
  }
  return walked;
}

}  // namespace tenure::studies
