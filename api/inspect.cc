// The functions of tenure/inspect.h.
#include "tenure/inspect.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "heap/heap_impl.h"
#include "inspect/census.h"
#include "inspect/object_graph.h"
#include "inspect/output_file.h"
#include "inspect/reachability.h"
#include "inspect/snapshot.h"
#include "inspect/why_alive.h"
#include "platform/stack.h"

namespace tenure {
namespace {

using internal::MutatorImpl;
using internal::ObjectGraph;
using internal::OutputFile;

// Holds the heap still while `look` reads it. `object` follows any collection that comes first.
template <class Function>
auto InspectFrom(internal::Address stack_top, Mutator& mutator, const char* action,
                 const Namer& namer, Function look, const void** object) {
  const internal::LockedHeap heap(mutator);
  heap->checker.ForbidInCallbacks(action);
  heap->forks.Settle(&MutatorImpl::Of(mutator));
  MutatorImpl::Of(mutator).ForbidWhileBlocked(action);
  internal::Safepoints& safepoints = heap->safepoints;
  internal::Safepoints::Member& member = MutatorImpl::Of(mutator).member;
  // A limit callback is inside a slow path, which goes on afterwards.
  internal::MutatorStack::Position& position =
      MutatorImpl::Of(mutator).roots.native_stack().position;
  const absl::Cleanup restore = [&position, before = position] { position = before; };
  position = heap->roots.stacks().Locate(stack_top);
  const bool stops = safepoints.running() > 1;
  if (stops) {
    heap->checker.ForbidCollecting(action);
    if (member.state.no_collect_depth != 0) {
      heap->checker.Fail(absl::StrCat(
          action, " inside a NoCollectScope while other mutators run. End the scope first."));
    }
    internal::HandleTable& handles = heap->roots.handles();
    const uint64_t handle =
        handles.Add(object != nullptr ? internal::AddressOf(*object) : 0, SlotKind::kPointer);
    safepoints.Stop(member);
    if (object != nullptr) *object = internal::At<void>(handles.Get(handle));
    handles.Release(handle);
  }
  const absl::Cleanup resume = [&] {
    if (stops) safepoints.Resume();
  };
  for (internal::Safepoints::Member* each : safepoints.members()) each->Close();
  heap->collector.cycle().StopHelpers();
  const internal::Checker::CallbackScope scope(heap->checker);
  return look(ObjectGraph(heap->spaces.view, heap->roots, namer));
}

template <class Function>
auto Inspect(Mutator& mutator, const char* action, const Namer& namer, Function look,
             const void** object = nullptr) {
  return internal::WithRegistersOnStack([&](internal::Address stack_top) {
    return InspectFrom(stack_top, mutator, action, namer, look, object);
  });
}

}  // namespace

std::vector<CensusEntry> TakeCensus(Mutator& mutator, const Namer& namer) {
  return Inspect(mutator, "taking a census", namer, internal::CountByType);
}

absl::Status AppendCensus(Mutator& mutator, const std::string& path, const Namer& namer) {
  OutputFile file(path, internal::File::Mode::kAppend);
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
  OutputFile file(path, internal::File::Mode::kReplace);
  if (!file.ok()) return file.Close();
  Inspect(mutator, "writing a heap snapshot", namer,
          [&](const ObjectGraph& graph) { internal::WriteSnapshot(graph, file); });
  return file.Close();
}

void ForEachObject(Mutator& mutator, ObjectVisitor visit, void* context) {
  Inspect(mutator, "walking the heap", {}, [&](const ObjectGraph& graph) {
    FindReachable(graph, [&](const internal::Arrival& arrival) {
      visit(internal::At<void>(arrival.object), context);
      return true;
    });
  });
}

Explanation WhyAlive(Mutator& mutator, const void* object, const Namer& namer) {
  return Inspect(
      mutator, "asking why an object is alive", namer,
      [&](const ObjectGraph& graph) {
        return internal::ExplainWhyAlive(graph, internal::AddressOf(object));
      },
      &object);
}

}  // namespace tenure
