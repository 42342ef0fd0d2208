// The process's identity, its environment and its standard error.
#ifndef TENURE_PLATFORM_PROCESS_H_
#define TENURE_PLATFORM_PROCESS_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace tenure::internal {

// It tells a forked child from its parent, and is never 0.
int64_t ThisProcess();

// Empty if it is not set.
std::string EnvironmentVariable(const char* name);

// Writes one line, which begins with the library's name.
void PrintMessage(std::string_view message);

}  // namespace tenure::internal

#endif  // TENURE_PLATFORM_PROCESS_H_
