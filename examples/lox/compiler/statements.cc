// The grammar of statements.
#include <cstdint>
#include <optional>
#include <vector>

#include "examples/lox/compiler/parser.h"

namespace lox {

void Parser::Statement() {
  const Nested nested(*this);
  if (tokens_.Match("print")) {
    Expression();
    tokens_.Expect(";", "Expect ';' after value.");
    Emit(Op::kPrint);
  } else if (tokens_.Match("if")) {
    If();
  } else if (tokens_.Match("while")) {
    While();
  } else if (tokens_.Match("for")) {
    For();
  } else if (tokens_.Match("return")) {
    Return();
  } else if (tokens_.Match("{")) {
    scopes_.BeginBlock();
    BlockBody();
    EndBlock();
  } else {
    ExpressionStatement();
  }
}

void Parser::BlockBody() {
  while (!tokens_.next().Is("}") && !tokens_.AtEnd()) Declaration();
  tokens_.Expect("}", "Expect '}' after block.");
}

void Parser::EndBlock() {
  if (const int32_t locals = scopes_.EndBlock(); locals != 0) Emit(Op::kEndScope, locals);
}

void Parser::ExpressionStatement() {
  Expression();
  tokens_.Expect(";", "Expect ';' after expression.");
  Emit(Op::kPop);
}

// `else if` goes round the loop and does not recurse, so a chain can have any length.
void Parser::If() {
  std::vector<int32_t> exits;
  bool has_else = false;
  do {
    tokens_.Expect("(", "Expect '(' after 'if'.");
    Expression();
    tokens_.Expect(")", "Expect ')' after condition.");
    const int32_t skip = Emit(Op::kJumpIfFalse);
    Statement();
    has_else = tokens_.Match("else");
    if (has_else) exits.push_back(Emit(Op::kJump));
    builder().Land(skip);
  } while (has_else && tokens_.Match("if"));
  if (has_else) Statement();
  for (const int32_t exit : exits) builder().Land(exit);
}

void Parser::While() {
  const int32_t start = builder().here();
  tokens_.Expect("(", "Expect '(' after 'while'.");
  Expression();
  tokens_.Expect(")", "Expect ')' after condition.");
  const int32_t exit = Emit(Op::kJumpIfFalse);
  Statement();
  EmitJumpBack(start);
  builder().Land(exit);
}

void Parser::For() {
  scopes_.BeginBlock();
  tokens_.Expect("(", "Expect '(' after 'for'.");
  if (tokens_.Match("var")) {
    VarDeclaration();
  } else if (!tokens_.Match(";")) {
    ExpressionStatement();
  }

  const int32_t start = builder().here();
  std::optional<int32_t> exit;
  if (!tokens_.Match(";")) {
    Expression();
    tokens_.Expect(";", "Expect ';' after loop condition.");
    exit = Emit(Op::kJumpIfFalse);
  }

  // The step is written before the body but runs after it. Jumps are relative, so it can be moved.
  const int32_t step_start = builder().here();
  if (!tokens_.Match(")")) {
    Expression();
    Emit(Op::kPop);
    tokens_.Expect(")", "Expect ')' after for clauses.");
  }
  const std::vector<Instruction> step = builder().Cut(step_start);
  Statement();
  for (const Instruction& instruction : step) builder().Append(instruction);

  EmitJumpBack(start);
  if (exit) builder().Land(*exit);
  EndBlock();
}

void Parser::Return() {
  const FunctionKind kind = functions_.back().kind;
  if (kind == FunctionKind::kScript) {
    tokens_.Error(tokens_.last(), "Can't return from top-level code.");
  }
  if (tokens_.Match(";")) return DefaultReturn();
  if (kind == FunctionKind::kInitializer) {
    tokens_.Error(tokens_.last(), "Can't return a value from an initializer.");
  }
  Expression();
  tokens_.Expect(";", "Expect ';' after return value.");
  Emit(Op::kReturn);
}

// An initializer returns `this`, which is local 0.
void Parser::DefaultReturn() {
  Emit(functions_.back().kind == FunctionKind::kInitializer ? Op::kGetLocal : Op::kNil);
  Emit(Op::kReturn);
}

}  // namespace lox
