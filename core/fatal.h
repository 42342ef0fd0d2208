// Stopping the program when it has broken the API's rules.
#ifndef TENURE_CORE_FATAL_H_
#define TENURE_CORE_FATAL_H_

#include <string_view>

namespace tenure::internal {

[[noreturn, gnu::cold]] void Fatal(std::string_view message);

}  // namespace tenure::internal

#endif  // TENURE_CORE_FATAL_H_
