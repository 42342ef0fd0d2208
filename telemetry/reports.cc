#include "telemetry/reports.h"

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "platform/exit.h"
#include "platform/process.h"
#include "platform/threads.h"

namespace tenure::internal {
namespace {

// Longer than a pause. A callback may hold a heap's lock for ever, and must not stop an exit.
constexpr auto kLongestWaitAtExit = std::chrono::seconds(2);

// The mutex guards every ReportFile. A thread waits for it only while it holds a heap's lock, and a
// fork takes all of those, so a child finds it free.
struct OpenFiles {
  std::mutex mutex;
  std::vector<std::weak_ptr<ReportFile>> files;
  std::vector<Reports*> users;  // Oldest first.
};

// Never destroyed, since a heap may outlive any other static object.
OpenFiles& TheOpenFiles() {
  static auto* const kOpenFiles = new OpenFiles;
  return *kOpenFiles;
}

absl::Status Share(ReportFile::Kind kind, const std::string& path,
                   std::shared_ptr<ReportFile>& shared) {
  if (path.empty()) return absl::OkStatus();
  std::vector<std::weak_ptr<ReportFile>>& files = TheOpenFiles().files;
  std::erase_if(files, [](const auto& file) { return file.expired(); });
  for (const std::weak_ptr<ReportFile>& entry : files) {
    std::shared_ptr<ReportFile> file = entry.lock();
    if (!file->IsAt(path)) continue;
    if (file->kind() == kind) {
      shared = std::move(file);
      return absl::OkStatus();
    }
    if (file->is_stream()) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(path, ": stats and trace would be written to the same file"));
  }
  shared = std::make_shared<ReportFile>(kind, path);
  files.push_back(shared);
  return shared->Open();
}

}  // namespace

absl::Status Reports::Open(const Options& options, std::function<Stats()> totals) {
  if (options.stats.empty() && options.trace.empty()) return absl::OkStatus();
  const std::lock_guard heap_lock(lock_);
  const std::lock_guard files_lock(TheOpenFiles().mutex);
  absl::Status status = Share(ReportFile::Kind::kStats, options.stats, stats_);
  if (status.ok()) status = Share(ReportFile::Kind::kTrace, options.trace, trace_);
  if (!status.ok()) {
    stats_ = trace_ = nullptr;
    return status;
  }
  if (trace_ != nullptr) trace_->Begin(timeline_);
  totals_ = std::move(totals);
  user_ = ThisProcess();
  TheOpenFiles().users.push_back(this);
  SetExitHook(CloseAll);
  return status;
}

void Reports::RecordPause() {
  user_ = ThisProcess();
  if (trace_ == nullptr) return;
  const std::lock_guard files_lock(TheOpenFiles().mutex);
  trace_->WriteEvents(timeline_);
}

void Reports::Close() {
  const std::lock_guard heap_lock(lock_);
  if (stats_ == nullptr && trace_ == nullptr) return;
  const std::lock_guard files_lock(TheOpenFiles().mutex);
  Finish();
}

void Reports::Finish() {
  if (trace_ != nullptr) trace_->WriteEvents(timeline_);
  timeline_.End();
  if (stats_ != nullptr && user_ == ThisProcess()) stats_->WriteTotals(totals_());
  stats_ = trace_ = nullptr;
  std::erase(TheOpenFiles().users, this);
}

// Other threads still run. This takes the locks in the wrong order, so it only tries them.
void Reports::CloseAll() {
  OpenFiles& open = TheOpenFiles();
  for (const auto end = Clock::now() + kLongestWaitAtExit; Clock::now() < end; YieldProcessor()) {
    const std::unique_lock files_lock(open.mutex, std::try_to_lock);
    if (!files_lock) continue;
    // The oldest is likely to be the program's main heap, so its totals go last.
    for (size_t i = open.users.size(); i-- > 0;) {
      Reports& reports = *open.users[i];
      const std::unique_lock heap_lock(reports.lock_, std::try_to_lock);
      if (heap_lock || HeapLock::borrowed == &reports.lock_) reports.Finish();
    }
    if (open.users.empty()) return;
  }
  PrintMessage("the program exited in a collection that did not end, so a heap's totals are lost");
}

}  // namespace tenure::internal
