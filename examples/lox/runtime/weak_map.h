// Ephemeron tables: chained hash tables whose entries are objects of their own.
//
// A dirty card runs the whole trace callback of its object. With a callback per entry, and buckets
// that are plain Fields, a minor collection pays for the entries that changed and no others.
#ifndef EXAMPLES_LOX_RUNTIME_WEAK_MAP_H_
#define EXAMPLES_LOX_RUNTIME_WEAK_MAP_H_

#include <cstdint>

#include "examples/lox/runtime/objects.h"
#include "examples/lox/runtime/runtime.h"
#include "examples/lox/runtime/value.h"

namespace lox {

// A 27-bit number that is the same for equal values, and does not change when an object moves.
uint32_t HashOf(Mutator& m, Value value);

// The value for `key`, or nil.
Value Find(Mutator& m, const WeakMap* map, Value key);

// Sets `key`, which must equal itself; a nil value removes it. May collect; returns false if the
// heap is full.
[[nodiscard]] bool Put(Runtime& runtime, WeakMap* map, Value key, Value value);

}  // namespace lox

#endif  // EXAMPLES_LOX_RUNTIME_WEAK_MAP_H_
