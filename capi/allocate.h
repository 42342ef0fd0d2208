// The slow path of allocation from C.
#ifndef TENURE_CAPI_ALLOCATE_H_
#define TENURE_CAPI_ALLOCATE_H_

#include <cstddef>

#include "tenure/tenure.h"

namespace tenure::capi {

// See `allocate_slow` in tenure/c/fast_paths.h.
void* Allocate(tenure_mutator* m, tenure_type_id id, size_t length, const void* fields);

}  // namespace tenure::capi

#endif  // TENURE_CAPI_ALLOCATE_H_
