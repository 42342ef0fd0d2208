// The functions of tenure/inspect.h.
#include "tenure/inspect.h"

#include <cstdint>
#include <string>
#include <vector>

#include "heap/heap_impl.h"
#include "inspect/census.h"
#include "inspect/object_graph.h"
#include "inspect/output_file.h"
#include "inspect/snapshot.h"
#include "inspect/why_alive.h"

namespace tenure {
namespace {

using internal::HeapImpl;
using internal::MutatorImpl;
using internal::ObjectGraph;
using internal::OutputFile;

// Holds the heap still while `look` reads it.
template <class Function>
auto Inspect(Mutator& mutator, const char* action, const Namer& namer, Function look) {
  HeapImpl& heap = MutatorImpl::HeapOf(mutator);
  heap.checker.ForbidInCallbacks(action);
  heap.allocator.RetireBuffer();
  const internal::Checker::CallbackScope scope(heap.checker);
  return look(ObjectGraph(heap.spaces.view, heap.roots, namer));
}

}  // namespace

std::vector<CensusEntry> TakeCensus(Mutator& mutator, const Namer& namer) {
  return Inspect(mutator, "taking a census", namer, internal::CountByType);
}

absl::Status AppendCensus(Mutator& mutator, const std::string& path, const Namer& namer) {
  OutputFile file(path, OutputFile::Mode::kAppend);
  if (!file.ok()) return file.Close();
  uint64_t allocated_bytes = 0;
  const auto census = Inspect(mutator, "taking a census", namer, [&](const ObjectGraph& graph) {
    allocated_bytes = MutatorImpl::HeapOf(mutator).stats.allocated_bytes;
    return internal::CountByType(graph);
  });
  internal::WriteCensus(census, allocated_bytes, file);
  return file.Close();
}

absl::Status WriteHeapSnapshot(Mutator& mutator, const std::string& path, const Namer& namer) {
  OutputFile file(path, OutputFile::Mode::kReplace);
  if (!file.ok()) return file.Close();
  Inspect(mutator, "writing a heap snapshot", namer,
          [&](const ObjectGraph& graph) { internal::WriteSnapshot(graph, file); });
  return file.Close();
}

Explanation WhyAlive(Mutator& mutator, const void* object, const Namer& namer) {
  return Inspect(mutator, "asking why an object is alive", namer, [&](const ObjectGraph& graph) {
    return internal::ExplainWhyAlive(graph, internal::AddressOf(object));
  });
}

}  // namespace tenure
