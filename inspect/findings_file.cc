#include "inspect/findings_file.h"

#include <cstddef>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "inspect/escape.h"
#include "platform/exit.h"
#include "platform/file.h"
#include "platform/process.h"

namespace tenure::internal {
namespace {

const char* NameOf(Finding::Kind kind) {
  constexpr const char* kNames[] = {"missed barrier", "stale reference",      "not an object",
                                    "other heap",     "undeclared reference", "corrupt header",
                                    "wrong owner"};
  static_assert(std::size(kNames) == static_cast<size_t>(Finding::Kind::kWrongOwner) + 1);
  return kNames[static_cast<int>(kind)];
}

// One line of code misses its barrier at any index.
std::string WithoutIndex(const std::string& field) {
  const size_t open = field.rfind('[');
  const size_t close = field.find(']', open);
  return close == std::string::npos ? field : field.substr(0, open + 1) + field.substr(close);
}

}  // namespace

std::string Evidence::ToText() const {
  std::string text = finding.message;
  if (!backtrace.empty())
    absl::StrAppend(&text, "\n  The holder was allocated at:\n    ",
                    absl::StrJoin(backtrace, "\n    "));
  if (!replay.empty()) absl::StrAppend(&text, "\n  To stop at the store: TENURE_OPTIONS=", replay);
  return text;
}

void FindingsFile::Add(const Evidence& evidence) {
  const Finding& found = evidence.finding;
  const bool is_json =
      absl::EndsWithIgnoreCase(path_, ".json") || absl::EndsWithIgnoreCase(path_, ".jsonl");
  const std::string field = WithoutIndex(found.field);
  // What tells findings apart begins each entry.
  const std::string key = is_json
                              ? absl::StrCat("{\"kind\":\"", NameOf(found.kind),
                                             "\",\"holder\":", JsonString(found.holder),
                                             ",\"field\":", JsonString(field), ",")
                              : absl::StrCat("== ", NameOf(found.kind), " in ",
                                             Printable(found.holder), " ", Printable(field), "\n");
  if (!seen_.insert(key).second) return;
  FailAtExit(kFindingsExitStatus);
  if (seen_.size() == 1) PrintMessage(absl::StrCat("the heap is faulty: see ", Printable(path_)));
  if (absl::StrContains("\n" + ContentsOf(path_), "\n" + key)) return;
  std::string entry = key;
  if (is_json) {
    const auto quote = [](std::string* out, const std::string& frame) {
      out->append(JsonString(frame));
    };
    absl::StrAppend(&entry, "\"target\":", JsonString(found.target),
                    ",\"message\":", JsonString(found.message), ",\"allocated_at\":[",
                    absl::StrJoin(evidence.backtrace, ",", quote),
                    "],\"replay\":", JsonString(evidence.replay), "}\n");
  } else {
    absl::StrAppend(&entry, "  ", evidence.ToText(), "\n");
  }
  File file;
  file.Open(path_, File::Mode::kAppend);
  file.Write(entry);
  if (!file.Close()) {
    PrintMessage(absl::StrCat("findings=", Printable(path_),
                              ": cannot write the file: ", file.error(), "\n", entry));
  }
}

}  // namespace tenure::internal
