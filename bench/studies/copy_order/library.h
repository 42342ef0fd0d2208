// The same graphs in Tenure's `semispace` mode, as a reference for the standalone copier.
#ifndef BENCH_STUDIES_COPY_ORDER_LIBRARY_H_
#define BENCH_STUDIES_COPY_ORDER_LIBRARY_H_

#include <map>
#include <memory>

#include "bench/studies/copy_order/graph.h"
#include "bench/studies/copy_order/node.h"
#include "tenure/heap.h"

namespace tenure::studies {

class Library {
 public:
  explicit Library(Graph& graph);

  // Drops the last copy of the graph, and builds it again.
  void Build();

  // Returns the pause, in seconds.
  double Collect();

  Node* root() const { return root_; }

 private:
  Node* Allocate(size_t slots);

  Graph& graph_;
  std::unique_ptr<Heap> heap_;
  std::map<size_t, Type> types_;  // By the number of slots.
  Local<Node*> root_;
};

}  // namespace tenure::studies

#endif  // BENCH_STUDIES_COPY_ORDER_LIBRARY_H_
