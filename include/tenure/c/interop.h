// For C++ code that shares a heap with C. Each C type is the C++ object itself, so these cost
// nothing, and objects, types, locals and scopes are common to both.
//
// A heap that C created may be given to a std::unique_ptr, and one that was released from its
// std::unique_ptr to tenure_heap_destroy.
#ifndef TENURE_C_INTEROP_H_
#define TENURE_C_INTEROP_H_

#include <bit>

#include "tenure/heap.h"    // IWYU pragma: export
#include "tenure/tenure.h"  // IWYU pragma: export

namespace tenure {

inline tenure_heap* ToC(Heap& heap) { return reinterpret_cast<tenure_heap*>(&heap); }
inline tenure_mutator* ToC(Mutator& m) { return reinterpret_cast<tenure_mutator*>(&m); }
inline tenure_tracer* ToC(Tracer& tracer) { return reinterpret_cast<tenure_tracer*>(&tracer); }
inline const tenure_liveness* ToC(const Liveness& liveness) {
  return reinterpret_cast<const tenure_liveness*>(&liveness);
}
template <SlotValue V>
tenure_handle ToC(Handle<V> handle) {
  return std::bit_cast<tenure_handle>(handle);
}

inline Heap& FromC(tenure_heap* heap) { return *reinterpret_cast<Heap*>(heap); }
inline const Heap& FromC(const tenure_heap* heap) { return *reinterpret_cast<const Heap*>(heap); }
inline Mutator& FromC(tenure_mutator* m) { return *reinterpret_cast<Mutator*>(m); }
inline const Mutator& FromC(const tenure_mutator* m) {
  return *reinterpret_cast<const Mutator*>(m);
}
inline Tracer& FromC(tenure_tracer* tracer) { return *reinterpret_cast<Tracer*>(tracer); }
inline const Liveness& FromC(const tenure_liveness* liveness) {
  return *reinterpret_cast<const Liveness*>(liveness);
}
// `V` is of the kind that the handle was made with.
template <SlotValue V>
Handle<V> FromC(tenure_handle handle) {
  return std::bit_cast<Handle<V>>(handle);
}

}  // namespace tenure

#endif  // TENURE_C_INTEROP_H_
