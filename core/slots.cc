#include "core/slots.h"

namespace tenure::internal {

void TraceObject(const TypeTable& types, Object object, Tracer& tracer) {
  const TypeSpec& spec = types.spec(object.type());
  if (spec.trace != nullptr) spec.trace(object.payload(), tracer, spec.trace_context);
  ForEachListedSlot(object, spec, {object.start(), object.bytes()},
                    [&](Word* slot, const FieldSpec& field, size_t /*index*/) {
                      TraceSlots(tracer, slot, 1, field.kind, field.name.c_str());
                    });
}

}  // namespace tenure::internal
