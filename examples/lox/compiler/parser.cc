#include "examples/lox/compiler/parser.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "examples/lox/compiler/compiler.h"

namespace lox {

absl::StatusOr<Function*> Parser::Script() {
  BeginFunction(FunctionKind::kScript);
  while (!tokens_.AtEnd()) Declaration();
  Emit(Op::kHalt);
  std::vector<Place> no_captures;
  Function* script = EndFunction(nullptr, 0, no_captures);
  if (out_of_memory_line_ != 0) {
    return absl::ResourceExhaustedError(
        absl::StrCat(kOutOfMemory, "\n[line ", out_of_memory_line_, "] while compiling\n"));
  }
  if (!tokens_.errors().empty()) return absl::InvalidArgumentError(tokens_.errors());
  return script;
}

Parser::Nested::Nested(Parser& parser) : parser_(parser) {
  if (++parser.nesting_ <= kMaxNesting) return;
  parser.tokens_.Error(parser.tokens_.next(),
                       absl::StrCat("Can't nest more than ", kMaxNesting, " levels deep."));
  parser.tokens_.Abandon();
}

int32_t Parser::Emit(Op op, int32_t operand, uint8_t arguments) {
  builder().Append(
      {.op = op, .arguments = arguments, .operand = operand, .line = tokens_.last().line});
  return builder().here() - 1;
}

void Parser::BeginFunction(FunctionKind kind) {
  functions_.push_back({kind});
  const bool has_this = kind == FunctionKind::kMethod || kind == FunctionKind::kInitializer;
  scopes_.BeginFunction(has_this ? "this" : "");
}

Function* Parser::EndFunction(String* name, int arity, std::vector<Place>& captures) {
  captures = scopes_.EndFunction();
  Function* function = builder().Build(runtime_.mutator(), name, arity, captures.size());
  functions_.pop_back();
  if (function == nullptr) OutOfMemory();
  return function;
}

int32_t Parser::StringConstant(std::string_view text) {
  const String* string = Intern(text);
  return string == nullptr ? 0 : builder().AddConstant(Value::Object(string));
}

int32_t Parser::GlobalIndex(std::string_view name) {
  String* string = Intern(name);
  if (string == nullptr) return 0;
  const std::optional<int32_t> index = runtime_.globals().IndexOf(string);
  if (!index) OutOfMemory();
  return index.value_or(0);
}

String* Parser::Intern(std::string_view text) {
  String* string = runtime_.strings().Intern(text);
  if (string == nullptr) OutOfMemory();
  return string;
}

void Parser::OutOfMemory() {
  if (out_of_memory_line_ == 0) out_of_memory_line_ = tokens_.last().line;
  tokens_.Abandon();
}

}  // namespace lox
