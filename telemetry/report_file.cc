#include "telemetry/report_file.h"

#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "platform/process.h"
#include "telemetry/stats_json.h"

namespace tenure::internal {

std::string CannotWrite(const char* option, const std::string& path, const char* cause) {
  return absl::StrCat(option, "=", path, ": cannot write the file: ", cause);
}

ReportFile::~ReportFile() {
  if (kind_ == Kind::kTrace && OwnsStream()) file_.Append(Timeline::kClosing);
  if (opener_ != 0 && !file_.ok()) PrintMessage(Failure());
}

absl::Status ReportFile::Open() {
  if (!file_.Open(path_)) return absl::InvalidArgumentError(Failure());
  opener_ = ThisProcess();
  if (!is_stream()) {
    file_.ReplaceUnlessShared(kind_ == Kind::kTrace ? Timeline::Opening() + Timeline::kClosing
                                                    : "{}\n");
  } else if (kind_ == Kind::kTrace) {
    file_.Append(Timeline::Opening());
  }
  return absl::OkStatus();
}

void ReportFile::WriteTotals(const Stats& totals) {
  is_stream() ? file_.Append(ToJson(totals)) : file_.Replace(ToJson(totals));
}

void ReportFile::WriteEvents(Timeline& timeline) {
  const std::string events = timeline.TakeEvents();
  if (events.empty()) return;
  if (!is_stream()) file_.InsertBefore(Timeline::kClosing, events);
  if (OwnsStream()) file_.Append(events);
}

bool ReportFile::OwnsStream() const { return is_stream() && opener_ == ThisProcess(); }

std::string ReportFile::Failure() const {
  return CannotWrite(kind_ == Kind::kTrace ? "trace" : "stats", path_, file_.error());
}

}  // namespace tenure::internal
