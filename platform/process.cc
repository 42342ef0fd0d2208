#include "platform/process.h"

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace tenure::internal {

int64_t ThisProcess() { return getpid(); }

std::string EnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : "";
}

void PrintMessage(std::string_view message) {
  std::fprintf(stderr, "tenure: %.*s\n", static_cast<int>(message.size()), message.data());
}

}  // namespace tenure::internal
