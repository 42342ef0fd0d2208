// The functions of tenure/c/threads.h.

#include "capi/convert.h"
#include "capi/error.h"

namespace tenure::capi {

extern "C" {

tenure_mutator* tenure_attach(tenure_heap* heap, tenure_error* error) {
  absl::StatusOr<AttachedMutator> mutator = FromC(heap).Attach();
  return Succeeded(mutator.status(), error) ? ToC(*mutator->release()) : nullptr;
}

void tenure_detach(tenure_mutator* m) {
  if (m != nullptr) internal::Detacher()(&FromC(m));
}

void tenure_blocking_begin(tenure_mutator* m) { internal::BeginBlocking(FromC(m)); }

void tenure_blocking_end(tenure_mutator* m) { internal::EndBlocking(FromC(m)); }

void tenure_internal_park(tenure_mutator* m) { FromC(m).Safepoint(); }

}  // extern "C"

}  // namespace tenure::capi
