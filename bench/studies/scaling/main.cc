// Runs the scaling studies.
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "bench/studies/common/command.h"
#include "bench/studies/scaling/scaling.h"

ABSL_FLAG(std::string, study, "idle,old,live", "Which to run, separated by commas");
ABSL_FLAG(int, rounds, 3, "Rounds of the `live` study");

namespace tenure::studies {
namespace {

void Main() {
  const int rounds = CountFlag("rounds", absl::GetFlag(FLAGS_rounds));
  const std::vector<std::string> studies = SplitFlag("study", absl::GetFlag(FLAGS_study));
  for (const std::string& study : studies) {
    if (study != "idle" && study != "old" && study != "live") {
      RefuseFlag("study", study, "expected idle, old or live");
    }
  }
  for (const std::string& study : studies) {
    if (study == "idle") StudyIdleHeaps();
    if (study == "old") StudyOldSpace();
    if (study == "live") StudyLiveData(rounds);
  }
}

}  // namespace
}  // namespace tenure::studies

int main(int argc, char** argv) {
  tenure::studies::ParseFlags(argc, argv, "measures how Tenure scales; see docs/studies.md.");
  tenure::studies::Main();
}
