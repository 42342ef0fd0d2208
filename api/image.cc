// The functions of tenure/image.h.
#include "tenure/image.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "heap/heap_impl.h"
#include "heap/slow_path.h"
#include "image/errors.h"
#include "image/frames.h"
#include "image/loader.h"
#include "image/saver.h"

namespace tenure {
namespace {

using internal::MutatorImpl;
using internal::SlowPath;

absl::Status AboutFile(const char* verb, const std::string& path, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat("cannot ", verb, " the image ", internal::Quoted(path), ": ",
                                      status.message())};
}

absl::Status WriteWhileStopped(internal::HeapImpl& heap, SlowPath& path,
                               std::vector<RootToSave> roots, const ImageHost& host,
                               internal::FrameWriter& file) {
  path.Donate();
  if (path.may_collect()) {
    // Another mutator's collection may come first.
    internal::HandleTable& table = heap.roots.handles();
    std::vector<uint64_t> handles;
    handles.reserve(roots.size());
    for (const RootToSave& root : roots) handles.push_back(table.Add(root.word, root.kind));
    path.Stop();
    for (size_t i = 0; i < roots.size(); ++i) {
      roots[i].word = table.Get(handles[i]);
      table.Release(handles[i]);
    }
  } else if (heap.safepoints.running() > 1) {
    return absl::FailedPreconditionError("a NoCollectScope is open while other mutators run");
  }
  heap.collector.cycle().StopHelpers();
  heap.checker.CheckStructure("before saving an image");
  for (const RootToSave& root : roots) {
    heap.checker.CheckValue(root.word, root.kind, "a root of the image");
  }
  const internal::Checker::CallbackScope scope(heap.checker);
  return internal::WriteImage(heap.spaces.view, heap.roots.finalizers(), heap.hashes_assigned,
                              roots, host, file);
}

}  // namespace

absl::Status SaveImage(Mutator& mutator, const std::string& path,
                       const std::vector<RootToSave>& roots, const ImageHost& host) {
  internal::FrameWriter file;
  absl::Status status = file.Open(path);
  if (status.ok()) {
    MutatorImpl& self = MutatorImpl::Of(mutator);
    status = OnSlowPath(self, "saving an image", [&](SlowPath& slow_path) {
      return WriteWhileStopped(self.heap, slow_path, roots, host, file);
    });
  }
  if (status.ok()) status = file.Commit();
  return AboutFile("save", path, status);
}

absl::Status LoadImage(Mutator& mutator, const std::string& path,
                       const std::vector<RootToLoad>& roots, const ImageHost& host) {
  internal::FrameReader file;
  absl::Status status = file.Open(path);
  if (status.ok()) {
    MutatorImpl& self = MutatorImpl::Of(mutator);
    status = OnSlowPath(self, "loading an image", [&](SlowPath& slow_path) {
      return internal::ReadImage(self.heap, slow_path, roots, host, file);
    });
  }
  return AboutFile("load", path, status);
}

}  // namespace tenure
