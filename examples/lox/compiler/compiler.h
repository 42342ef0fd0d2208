// Compiles Lox source to bytecode, in one pass.
#ifndef EXAMPLES_LOX_COMPILER_COMPILER_H_
#define EXAMPLES_LOX_COMPILER_COMPILER_H_

#include <cstddef>
#include <string_view>

#include "absl/status/statusor.h"
#include "examples/lox/runtime/objects.h"
#include "examples/lox/runtime/runtime.h"

namespace lox {

// Statements, functions and expressions inside one another. It bounds the parser's recursion.
inline constexpr int kMaxNesting = 1000;

// It keeps every count and jump within an instruction's operand.
inline constexpr size_t kMaxSourceBytes = size_t{1} << 30;

// Returns the script, which is not rooted. Fails with kInvalidArgument and a line for each syntax
// error, or with kResourceExhausted if the heap is full. May collect.
absl::StatusOr<Function*> Compile(Runtime& runtime, std::string_view source);

}  // namespace lox

#endif  // EXAMPLES_LOX_COMPILER_COMPILER_H_
