#include "examples/lox/compiler/function_builder.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "examples/lox/runtime/bytecode.h"
#include "examples/lox/runtime/objects.h"

namespace lox {
namespace {

int StackEffect(const Instruction& instruction) {
#define LOX_EFFECT(name, effect) effect,
  static constexpr int8_t kEffects[] = {LOX_INSTRUCTIONS(LOX_EFFECT)};
#undef LOX_EFFECT
  if (instruction.op == Op::kEndScope) return -instruction.operand;
  return kEffects[static_cast<int>(instruction.op)] - instruction.arguments;
}

}  // namespace

void FunctionBuilder::Append(const Instruction& instruction) {
  code_.push_back(instruction);
  height_ += StackEffect(instruction);
  max_height_ = std::max(max_height_, height_);
}

std::vector<Instruction> FunctionBuilder::Cut(int32_t start) {
  std::vector<Instruction> tail(code_.begin() + start, code_.end());
  code_.resize(start);
  return tail;
}

int32_t FunctionBuilder::AddConstant(Value value) {
  const auto [entry, is_new] = constant_indices_.try_emplace(value.bits(), constants_.size());
  if (is_new) constants_.push_back(value);
  return entry->second;
}

Function* FunctionBuilder::Build(Mutator& m, String* name, int32_t arity,
                                 int32_t upvalue_count) const {
  auto* code = m.NewArray<Code>(code_.size());
  if (code == nullptr) return nullptr;
  std::copy(code_.begin(), code_.end(), Elements(code).data());
  auto* function =
      m.NewArray<Function>(constants_.size(), name, code, arity, upvalue_count, max_height_);
  if (function == nullptr) return nullptr;
  // A NoCollectScope spares roots but not barriers: the function is old, and its strings are young.
  m.Copy(Elements(function).data(), constants_.data(), constants_.size());
  return function;
}

}  // namespace lox
