// Turning a status into the C API's error.
#ifndef TENURE_CAPI_ERROR_H_
#define TENURE_CAPI_ERROR_H_

#include "absl/status/status.h"
#include "tenure/c/heap.h"

namespace tenure::capi {

// On failure, fills in `error` unless that is null.
bool Succeeded(const absl::Status& status, tenure_error* error);

}  // namespace tenure::capi

#endif  // TENURE_CAPI_ERROR_H_
