// What the collector hands to an embedder's callbacks.
//
// Callbacks run one at a time while every mutator is stopped, and may run more than once in a
// collection. They run on the collecting thread, except that with `gc_threads` a trace callback may
// run on a helper. They must not allocate from the heap, store through a mutator, add roots,
// collect or longjmp.
#ifndef TENURE_C_TRACER_H_
#define TENURE_C_TRACER_H_

#include "tenure/c/slot.h"

// NOLINTBEGIN(readability-identifier-naming)
TENURE_INTERNAL_BEGIN

// Receives the references that a callback reports, and updates them. Reporting a slot twice is
// harmless. Names may be null; they appear in diagnostics and are not kept.
typedef struct tenure_tracer tenure_tracer;

void tenure_visit(tenure_tracer* tracer, tenure_slot slot, const char* name);
void tenure_visit_range(tenure_tracer* tracer, tenure_slot first, size_t count, const char* name);

// Visits `base`, and keeps `interior` at the same distance from it. Both are pointers. Nothing else
// may have reported that `base` slot first.
void tenure_visit_interior(tenure_tracer* tracer, tenure_slot base, tenure_slot interior,
                           const char* name);

// When a weak reference to an object that only a finalizer can reach is cleared.
typedef enum tenure_clear {
  TENURE_CLEAR_BEFORE_REVIVAL,  // The finalizer finds it cleared, as with Java's and Lua's weak
                                // values.
  TENURE_CLEAR_AFTER_REVIVAL    // It holds until the object is really freed.
} tenure_clear;

// Weak slots are written later in the collection, so they cannot be the callback's variables. A
// cleared value is anything but a reference into the heap. Store into them as usual, and read them
// with tenure_load_weak.

// `slot` does not keep its target alive, and becomes `cleared` when that dies.
void tenure_visit_weak(tenure_tracer* tracer, tenure_slot slot, tenure_value cleared,
                       tenure_clear when, const char* name);

// `value` keeps its target alive only while something else keeps the target of `key`. When that
// dies, after any finalizer, both are cleared. A key that is not in the heap never dies.
void tenure_visit_ephemeron(tenure_tracer* tracer, tenure_slot key, tenure_slot value,
                            tenure_value cleared_key, tenure_value cleared_value, const char* name);

// Answers "dead, or moved where?" for references that the collector was not told about, such as
// the entries of an intern table.
typedef struct tenure_liveness tenure_liveness;

// Returns false if the target is dead; its memory must not be read. Otherwise points `slot` at the
// target's present address. Null, immediates and pointers outside the heap count as alive.
bool tenure_liveness_update(const tenure_liveness* liveness, tenure_slot slot);
// True if only young objects can have died or moved.
bool tenure_liveness_is_minor(const tenure_liveness* liveness);
// Whether an updated reference can still die or move in a minor collection.
bool tenure_liveness_is_young(const tenure_liveness* liveness, tenure_slot slot);

// Reports the references of `object` that its type does not list. It may read and write `object`
// and the native memory that it owns, but must not follow a reference. It can be called on an
// unreachable object until its release hook has run, and on the fields given for an object that is
// still being allocated, whose length is then 0.
typedef void (*tenure_trace_callback)(void* object, tenure_tracer* tracer, void* context);

// Frees what a dead object owns, and returns how many of the bytes given to
// tenure_add_external_bytes that was. It runs once for each object, at the latest when the heap is
// destroyed, and on the fields given for an allocation that fails, so add their bytes before
// allocating. It may read `object` alone, and may release handles and root ranges through any
// mutator of the heap.
typedef size_t (*tenure_release_callback)(void* object, void* context);

// Reports roots. It may read native memory, but must not follow a reference.
typedef void (*tenure_root_callback)(tenure_tracer* tracer, void* context);

// Runs when tracing has ended. It may read live objects, once their references are updated.
typedef void (*tenure_after_trace_callback)(const tenure_liveness* liveness, void* context);

TENURE_INTERNAL_END
// NOLINTEND(readability-identifier-naming)

#endif  // TENURE_C_TRACER_H_
