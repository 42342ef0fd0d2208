#include "bench/studies/copy_order/library.h"

#include <string>

#include "bench/studies/common/command.h"

namespace tenure::studies {
namespace {

// A half is only this much bigger than the graph, so filling it leaves the caches as they were.
constexpr size_t kSlackBytes = 8 * kKiB;
constexpr size_t kFillerSlots = 254;

TypeSpec SpecWith(size_t slots) {
  TypeSpec spec{.name = "Node" + std::to_string(slots), .fixed_bytes = sizeof(Node)};
  for (size_t i = 0; i < slots; ++i, spec.fixed_bytes += sizeof(Node*)) {
    spec.fields.push_back({"slot" + std::to_string(i), spec.fixed_bytes});
  }
  return spec;
}

}  // namespace

Library::Library(Graph& graph)
    : graph_(graph),
      heap_(HeapOrFail({.mode = Mode::kSemispace, .nursery = graph.bytes() + kSlackBytes})),
      root_(heap_->mutator()) {
  Collect();  // With the one in Build, this touches both halves.
}

Node* Library::Allocate(size_t slots) {
  if (!types_.contains(slots)) types_.emplace(slots, heap_->Register(SpecWith(slots)).value());
  return static_cast<Node*>(OrFail(heap_->mutator().Allocate(types_.at(slots))));
}

void Library::Build() {
  root_ = nullptr;
  Collect();
  // `semispace` needs no barrier, so the graph can set its slots directly.
  const NoCollectScope scope(heap_->mutator());
  root_ = graph_.Build([this](size_t slots) { return Allocate(slots); });
}

// Mutator::Collect would also give the idle half back to the OS, so this fills the heap instead.
double Library::Collect() {
  const Stats before = heap_->stats();
  while (heap_->stats().major_collections == before.major_collections) Allocate(kFillerSlots);
  return (heap_->stats().pause_total_ms - before.pause_total_ms) / 1000;
}

}  // namespace tenure::studies
