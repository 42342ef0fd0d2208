// The functions of tenure/c/tracer.h.
#include <bit>
#include <cstddef>
#include <cstdint>

#include "capi/convert.h"

namespace tenure::capi {
extern "C" {

void tenure_visit(tenure_tracer* tracer, tenure_slot slot, const char* name) {
  tenure_visit_range(tracer, slot, 1, name);
}

void tenure_visit_range(tenure_tracer* tracer, tenure_slot first, size_t count, const char* name) {
  WithSlot(first, [&](auto* slots) { FromC(tracer).VisitRange(slots, count, name); });
}

void tenure_visit_interior(tenure_tracer* tracer, tenure_slot base, tenure_slot interior,
                           const char* name) {
  RequireKind(base.kind, TENURE_POINTER, __func__);
  RequireKind(interior.kind, TENURE_POINTER, __func__);
  FromC(tracer).VisitInterior(*static_cast<void**>(base.address),
                              *static_cast<void**>(interior.address), name);
}

void tenure_visit_weak(tenure_tracer* tracer, tenure_slot slot, tenure_value cleared,
                       tenure_clear when, const char* name) {
  const uint64_t word = WordFor(slot.kind, cleared, __func__);
  WithSlot(slot, [&]<class V>(V* typed) {
    FromC(tracer).VisitWeak(*typed, std::bit_cast<V>(word), static_cast<Clear>(when), name);
  });
}

void tenure_visit_ephemeron(tenure_tracer* tracer, tenure_slot key, tenure_slot value,
                            tenure_value cleared_key, tenure_value cleared_value,
                            const char* name) {
  const uint64_t key_word = WordFor(key.kind, cleared_key, __func__);
  const uint64_t value_word = WordFor(value.kind, cleared_value, __func__);
  WithSlot(key, [&]<class K>(K* typed_key) {
    WithSlot(value, [&]<class V>(V* typed_value) {
      FromC(tracer).VisitEphemeron(*typed_key, *typed_value, std::bit_cast<K>(key_word),
                                   std::bit_cast<V>(value_word), name);
    });
  });
}

bool tenure_liveness_update(const tenure_liveness* liveness, tenure_slot slot) {
  return WithSlot(slot, [&](auto* typed) { return FromC(liveness).Update(*typed); });
}

bool tenure_liveness_is_minor(const tenure_liveness* liveness) {
  return FromC(liveness).is_minor();
}

bool tenure_liveness_is_young(const tenure_liveness* liveness, tenure_slot slot) {
  return WithSlot(slot, [&](auto* typed) { return FromC(liveness).IsYoung(*typed); });
}

}  // extern "C"
}  // namespace tenure::capi
