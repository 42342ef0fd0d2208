// A recursive-descent parser that emits bytecode as it goes. The grammar is in declarations.cc,
// statements.cc and expressions.cc. Each rule starts after the token that selected it.
#ifndef EXAMPLES_LOX_COMPILER_PARSER_H_
#define EXAMPLES_LOX_COMPILER_PARSER_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "examples/lox/compiler/function_builder.h"
#include "examples/lox/compiler/scanner.h"
#include "examples/lox/compiler/scopes.h"
#include "examples/lox/compiler/token_reader.h"
#include "examples/lox/runtime/bytecode.h"
#include "examples/lox/runtime/objects.h"
#include "examples/lox/runtime/runtime.h"

namespace lox {

inline constexpr int kMaxArguments = 255;

enum class Precedence : uint8_t {
  kAssignment,
  kOr,
  kAnd,
  kEquality,
  kComparison,
  kSum,
  kProduct,
  kUnary,
};

// It must live inside a tenure::NoCollectScope.
class Parser {
 public:
  Parser(Runtime& runtime, std::string_view source) : runtime_(runtime), tokens_(source) {}

  // See Compile for the result.
  absl::StatusOr<Function*> Script();

 private:
  enum class FunctionKind : uint8_t { kScript, kFunction, kMethod, kInitializer };
  enum class ClassKind : uint8_t { kNone, kBase, kDerived };

  struct OpenFunction {
    FunctionKind kind;
    FunctionBuilder builder = {};
  };

  // Counts one level of recursion. Past the limit the source ends, so the parser unwinds.
  class Nested {
   public:
    explicit Nested(Parser& parser);
    ~Nested() { --parser_.nesting_; }

   private:
    Parser& parser_;
  };

  // declarations.cc
  void Declaration();
  void VarDeclaration();
  void FunDeclaration();
  void ClassDeclaration();
  void Superclass(const Token& subclass);
  void Method();
  void FunctionBody(const Token& name, FunctionKind kind);
  int Parameters();
  void Declare(const Token& name);
  void Define(const Token& name);

  // statements.cc
  void Statement();
  void BlockBody();
  void EndBlock();
  void ExpressionStatement();
  void If();
  void While();
  void For();
  void Return();
  void DefaultReturn();

  // expressions.cc
  void Expression(Precedence lowest = Precedence::kAssignment);
  bool Primary(bool can_assign);
  void Suffixes(bool can_assign);
  void Property(bool can_assign);
  void Super();
  void Variable(std::string_view name, bool can_assign = false);
  uint8_t Arguments();

  // parser.cc
  FunctionBuilder& builder() { return functions_.back().builder; }
  // Returns the instruction's position.
  int32_t Emit(Op op, int32_t operand = 0, uint8_t arguments = 0);
  void EmitJumpBack(int32_t target) { Emit(Op::kJump, target - builder().here()); }
  void BeginFunction(FunctionKind kind);
  int32_t StringConstant(std::string_view text);
  int32_t GlobalIndex(std::string_view name);

  // If the heap is full these end the parse, and return null. The code is then never run.
  String* Intern(std::string_view text);
  Function* EndFunction(String* name, int arity, std::vector<Place>& captures);
  void OutOfMemory();

  Runtime& runtime_;
  TokenReader tokens_;
  Scopes scopes_;
  std::vector<OpenFunction> functions_;
  ClassKind class_ = ClassKind::kNone;
  int nesting_ = 0;
  int out_of_memory_line_ = 0;  // Zero while all is well.
};

}  // namespace lox

#endif  // EXAMPLES_LOX_COMPILER_PARSER_H_
