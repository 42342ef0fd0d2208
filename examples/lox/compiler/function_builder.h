// Collects one function's instructions and constants, and then makes it in the heap.
#ifndef EXAMPLES_LOX_COMPILER_FUNCTION_BUILDER_H_
#define EXAMPLES_LOX_COMPILER_FUNCTION_BUILDER_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "examples/lox/runtime/bytecode.h"
#include "examples/lox/runtime/objects.h"

namespace lox {

// It holds references that are not roots, so it must live inside a tenure::NoCollectScope.
class FunctionBuilder {
 public:
  // The position of the next instruction.
  int32_t here() const { return code_.size(); }

  void Append(const Instruction& instruction);

  // Points the jump at position `jump` to here.
  void Land(int32_t jump) { code_[jump].operand = here() - jump; }

  // Takes out the instructions from `start` on, to be appended again later. They must leave the
  // stack as they found it.
  std::vector<Instruction> Cut(int32_t start);

  // Equal constants share an index.
  int32_t AddConstant(Value value);

  // Returns null if the heap is full.
  Function* Build(Mutator& m, String* name, int32_t arity, int32_t upvalue_count) const;

 private:
  std::vector<Instruction> code_;
  std::vector<Value> constants_;
  absl::flat_hash_map<uint64_t, int32_t> constant_indices_;

  // Of the stack, above the arguments.
  int64_t height_ = 0;
  int64_t max_height_ = 0;
};

}  // namespace lox

#endif  // EXAMPLES_LOX_COMPILER_FUNCTION_BUILDER_H_
