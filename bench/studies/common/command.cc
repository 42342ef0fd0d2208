#include "bench/studies/common/command.h"

#include <sysexits.h>

#include <cstdio>
#include <cstdlib>

#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/flags/usage_config.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace tenure::studies {
namespace {

[[noreturn]] void Exit(int status, absl::string_view message) {
  std::fprintf(stderr, "%s\n", std::string(message).c_str());
  std::exit(status);
}

}  // namespace

void ParseFlags(int argc, char** argv, const std::string& usage) {
  absl::FlagsUsageConfig config;
  config.contains_help_flags = [](absl::string_view file) {
    return absl::StrContains(file, "studies/");
  };
  absl::SetFlagsUsageConfig(config);
  absl::SetProgramUsageMessage(usage);
  const std::vector<char*> rest = absl::ParseCommandLine(argc, argv);
  if (rest.size() > 1) {
    Exit(EX_USAGE, absl::StrCat("unexpected argument '", rest[1], "'; --help lists the flags"));
  }
}

void RefuseFlag(const std::string& flag, const std::string& value, const std::string& reason) {
  Exit(EX_USAGE, absl::StrCat("--", flag, ": '", value, "': ", reason));
}

std::vector<std::string> SplitFlag(const std::string& flag, const std::string& list) {
  std::vector<std::string> items = absl::StrSplit(list, ',', absl::SkipWhitespace());
  if (items.empty()) RefuseFlag(flag, list, "expected values separated by commas");
  return items;
}

size_t SizeFlag(const std::string& flag, const std::string& value, size_t least, size_t most) {
  const absl::StatusOr<Options> options = Options().With("nursery=" + value);
  if (options.ok() && !absl::StrContains(value, ',')) {
    const size_t bytes = options->nursery.value_or(0);
    if (bytes >= least && bytes <= most) return bytes;
  }
  RefuseFlag(flag, value,
             absl::StrCat("expected a size from ", SizeName(least), " to ", SizeName(most)));
}

double PercentFlag(const std::string& flag, const std::string& value, double most) {
  double percent = 0;
  if (!absl::SimpleAtod(absl::StripSuffix(absl::StripAsciiWhitespace(value), "%"), &percent) ||
      !(percent >= 0 && percent <= most)) {
    RefuseFlag(flag, value, absl::StrCat("expected a percentage from 0 to ", most));
  }
  return percent;
}

Mode ModeFlag(const std::string& flag, const std::string& value) {
  const absl::StatusOr<Options> options = Options().With("mode=" + value);
  if (!options.ok()) RefuseFlag(flag, value, "expected generational, semispace or marksweep");
  return options->mode.value_or(Mode::kGenerational);
}

int CountFlag(const std::string& flag, int value) {
  if (value < 1) RefuseFlag(flag, absl::StrCat(value), "it must be at least 1");
  return value;
}

std::string SizeName(size_t bytes) {
  const std::string option = Options{.nursery = bytes}.ToString();
  return option.substr(option.find('=') + 1);
}

Options EnvironmentOptions() {
  const absl::StatusOr<Options> options = Options().WithEnvironment();
  if (!options.ok()) Exit(EX_USAGE, options.status().message());
  return *options;
}

void Fail(const std::string& message) { Exit(EXIT_FAILURE, message); }

}  // namespace tenure::studies
