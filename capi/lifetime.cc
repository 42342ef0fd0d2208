// The functions of tenure/c/lifetime.h, and those that change a header.
#include <cstddef>
#include <cstdint>

#include "capi/convert.h"

namespace tenure::capi {
extern "C" {

uint32_t tenure_internal_assign_hash(tenure_mutator* m, const void* object) {
  return FromC(m).IdentityHash(object);
}

void tenure_set_user_bits(void* object, unsigned bits) { SetUserBits(object, bits); }

void* tenure_pin(tenure_mutator* m, const void* object) {
  return FromC(m).Pin(const_cast<void*>(object));
}

void tenure_unpin(tenure_mutator* m, const void* object) { FromC(m).Unpin(object); }

void tenure_add_external_bytes(tenure_mutator* m, ptrdiff_t bytes) {
  FromC(m).AddExternalBytes(bytes);
}

bool tenure_add_finalizer(tenure_mutator* m, const void* object, tenure_finalizer_callback callback,
                          void* context) {
  return FromC(m).AddFinalizer(object, CallbackAs<FinalizerCallback>(callback), context);
}

size_t tenure_pending_finalizers(const tenure_mutator* m) { return FromC(m).pending_finalizers(); }

size_t tenure_run_finalizers(tenure_mutator* m, size_t most) {
  return FromC(m).RunFinalizers(most);
}

void tenure_finalize_all(tenure_mutator* m) { FromC(m).FinalizeAll(); }

}  // extern "C"
}  // namespace tenure::capi
