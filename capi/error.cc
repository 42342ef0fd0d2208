#include "capi/error.h"

#include <cstddef>
#include <cstdio>
#include <string>

namespace tenure::capi {

bool Succeeded(const absl::Status& status, tenure_error* error) {
  if (status.ok() || error == nullptr) return status.ok();
  error->code = absl::IsResourceExhausted(status) ? TENURE_ERROR_EXHAUSTED : TENURE_ERROR_REFUSED;
  std::string message(status.message());
  if (message.size() >= sizeof(error->message)) {
    // The middle is likely to be the user's own text, and the end the reason.
    constexpr size_t kKept = sizeof(error->message) / 2 - 2;
    message.replace(kKept, message.size() - 2 * kKept, "...");
  }
  std::snprintf(error->message, sizeof(error->message), "%s", message.c_str());
  return false;
}

}  // namespace tenure::capi
