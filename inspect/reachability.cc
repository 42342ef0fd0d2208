#include "inspect/reachability.h"

#include <queue>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"

namespace tenure::internal {

ObjectSet FindReachable(const ObjectGraph& graph, absl::FunctionRef<bool(const Arrival&)> arrive) {
  struct Waiter {
    Address value;
    Address holder;
  };

  ObjectSet reached;
  std::queue<Arrival> queue;
  // Ephemerons wait under their keys, so that a chain of them takes linear time in any order.
  absl::flat_hash_map<Address, absl::InlinedVector<Waiter, 1>> waiting;
  size_t current = Arrival::kFromRoots;

  const auto reach = [&](Address object, Address holder) {
    if (reached.Insert(object)) queue.push({object, holder, current});
  };
  const auto follow = [&](const Edge& edge) {
    if (edge.kind == Edge::Kind::kWeak) return;
    if (edge.kind == Edge::Kind::kEphemeronValue && !reached.Contains(edge.key)) {
      waiting[edge.key].push_back({edge.target, edge.holder});
    } else {
      reach(edge.target, edge.holder);
    }
  };

  graph.ForEachEdge(ObjectGraph::kRoots, follow);
  for (current = 0; !queue.empty() && arrive(queue.front()); ++current, queue.pop()) {
    const Address object = queue.front().object;
    graph.ForEachEdge(object, follow);
    if (const auto woken = waiting.extract(object)) {
      for (const Waiter& waiter : woken.mapped()) reach(waiter.value, waiter.holder);
    }
  }
  return reached;
}

}  // namespace tenure::internal
