#include "telemetry/timeline.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "platform/process.h"

namespace tenure::internal {
namespace {

double Microseconds(Clock::duration time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

}  // namespace

std::string Timeline::Opening() {
  return absl::StrFormat(
      R"({"displayTimeUnit":"ms","traceEvents":[)"
      "\n"
      R"({"name":"process_name","ph":"M","pid":%d,"tid":1,"args":{"name":"Tenure"}})",
      ThisProcess());
}

void Timeline::Begin(Clock::time_point origin, uint64_t track) {
  origin_ = origin;
  track_ = track;
}

// Events that a child has inherited are the parent's to write.
void Timeline::ForgetParent() {
  const int64_t process = ThisProcess();
  if (std::exchange(process_, process) != process) events_.clear();
}

std::string Timeline::TakeEvents() {
  ForgetParent();
  return std::exchange(events_, {});
}

void Timeline::BeginEvent(const char* name, char phase, Clock::time_point time) {
  ForgetParent();
  absl::StrAppendFormat(&events_,
                        ",\n"
                        R"({"name":"%s","cat":"gc","ph":"%c","pid":%d,"tid":%d,"ts":%.3f)",
                        name, phase, process_, track_, Microseconds(time - origin_));
}

void Timeline::AddSpan(const char* name, Clock::time_point start, Clock::time_point end) {
  if (!enabled()) return;
  BeginEvent(name, 'X', start);
  absl::StrAppendFormat(&events_, R"(,"dur":%.3f})", Microseconds(end - start));
}

void Timeline::AddPause(const char* name, Clock::time_point start, Clock::time_point end) {
  AddSpan(name, std::max(start, last_pause_end_), end);
  last_pause_end_ = end;
}

void Timeline::AddCounters(const char* name, Clock::time_point time,
                           std::initializer_list<std::pair<const char*, size_t>> values) {
  if (!enabled()) return;
  BeginEvent(name, 'C', time);
  // A counter belongs to a process, so only an id keeps one heap's apart from another's.
  if (track_ != 1) absl::StrAppendFormat(&events_, R"(,"id":%d)", track_);
  events_ += R"(,"args":)";
  char separator = '{';
  for (const auto& [key, value] : values) {
    absl::StrAppendFormat(&events_, R"(%c"%s":%d)", std::exchange(separator, ','), key, value);
  }
  events_ += "}}";
}

}  // namespace tenure::internal
