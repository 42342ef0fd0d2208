// How values are printed.
#ifndef EXAMPLES_LOX_RUNTIME_TO_STRING_H_
#define EXAMPLES_LOX_RUNTIME_TO_STRING_H_

#include <string>

#include "examples/lox/runtime/value.h"

namespace lox {

// It does not allocate from the heap.
std::string ToString(Value value);

}  // namespace lox

#endif  // EXAMPLES_LOX_RUNTIME_TO_STRING_H_
