// The grammar of expressions, by precedence climbing.
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "examples/lox/compiler/parser.h"

namespace lox {
namespace {

struct BinaryOperator {
  std::string_view symbol;
  Precedence precedence;
  Op op;
};

constexpr BinaryOperator kBinaryOperators[] = {
    {"or", Precedence::kOr, Op::kOr},
    {"and", Precedence::kAnd, Op::kAnd},
    {"==", Precedence::kEquality, Op::kEqual},
    {"!=", Precedence::kEquality, Op::kNotEqual},
    {"<", Precedence::kComparison, Op::kLess},
    {"<=", Precedence::kComparison, Op::kLessEqual},
    {">", Precedence::kComparison, Op::kGreater},
    {">=", Precedence::kComparison, Op::kGreaterEqual},
    {"+", Precedence::kSum, Op::kAdd},
    {"-", Precedence::kSum, Op::kSubtract},
    {"*", Precedence::kProduct, Op::kMultiply},
    {"/", Precedence::kProduct, Op::kDivide},
};

const BinaryOperator* FindOperator(const Token& token, Precedence lowest) {
  for (const BinaryOperator& binary : kBinaryOperators) {
    if (binary.precedence >= lowest && token.Is(binary.symbol)) return &binary;
  }
  return nullptr;
}

Precedence Above(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

}  // namespace

// Every binary operator groups to the left, so a chain of any length is a loop.
void Parser::Expression(Precedence lowest) {
  const Nested nested(*this);
  const bool can_assign = lowest == Precedence::kAssignment;
  if (!Primary(can_assign)) return tokens_.Error(tokens_.last(), "Expect expression.");
  Suffixes(can_assign);
  while (const BinaryOperator* binary = FindOperator(tokens_.next(), lowest)) {
    tokens_.Advance();
    if (binary->op == Op::kAnd || binary->op == Op::kOr) {
      const int32_t skip = Emit(binary->op);
      Expression(Above(binary->precedence));
      builder().Land(skip);
    } else {
      Expression(Above(binary->precedence));
      Emit(binary->op);
    }
  }
  if (can_assign && tokens_.Match("=")) tokens_.Error(tokens_.last(), "Invalid assignment target.");
}

// Returns false if the next token cannot start an expression.
bool Parser::Primary(bool can_assign) {
  const Token token = tokens_.Advance();
  if (token.kind == TokenKind::kIdentifier) {
    Variable(token.text, can_assign);
  } else if (token.kind == TokenKind::kNumber) {
    const double number = std::strtod(std::string(token.text).c_str(), nullptr);
    Emit(Op::kConstant, builder().AddConstant(Value::Number(number)));
  } else if (token.kind == TokenKind::kString) {
    Emit(Op::kConstant, StringConstant(token.text.substr(1, token.text.size() - 2)));
  } else if (token.Is("nil")) {
    Emit(Op::kNil);
  } else if (token.Is("true") || token.Is("false")) {
    Emit(token.Is("true") ? Op::kTrue : Op::kFalse);
  } else if (token.Is("!") || token.Is("-")) {
    Expression(Precedence::kUnary);
    Emit(token.Is("!") ? Op::kNot : Op::kNegate);
  } else if (token.Is("(")) {
    Expression();
    tokens_.Expect(")", "Expect ')' after expression.");
  } else if (token.Is("this")) {
    if (class_ == ClassKind::kNone) tokens_.Error(token, "Can't use 'this' outside of a class.");
    Variable("this");
  } else if (token.Is("super")) {
    Super();
  } else {
    return false;
  }
  return true;
}

void Parser::Suffixes(bool can_assign) {
  while (true) {
    if (tokens_.Match("(")) {
      Emit(Op::kCall, 0, Arguments());
    } else if (tokens_.Match(".")) {
      Property(can_assign);
    } else {
      return;
    }
  }
}

void Parser::Property(bool can_assign) {
  const int32_t name = StringConstant(tokens_.ExpectName("Expect property name after '.'.").text);
  if (can_assign && tokens_.Match("=")) {
    Expression();
    Emit(Op::kSetProperty, name);
  } else if (tokens_.Match("(")) {
    Emit(Op::kInvoke, name, Arguments());
  } else {
    Emit(Op::kGetProperty, name);
  }
}

void Parser::Super() {
  if (class_ == ClassKind::kNone) {
    tokens_.Error(tokens_.last(), "Can't use 'super' outside of a class.");
  } else if (class_ == ClassKind::kBase) {
    tokens_.Error(tokens_.last(), "Can't use 'super' in a class with no superclass.");
  }
  tokens_.Expect(".", "Expect '.' after 'super'.");
  const int32_t name = StringConstant(tokens_.ExpectName("Expect superclass method name.").text);
  Variable("this");
  const bool is_call = tokens_.Match("(");
  const uint8_t arguments = is_call ? Arguments() : 0;
  Variable("super");
  Emit(is_call ? Op::kInvokeSuper : Op::kGetSuper, name, arguments);
}

void Parser::Variable(std::string_view name, bool can_assign) {
  if (scopes_.IsInOwnInitializer(name)) {
    tokens_.Error(tokens_.last(), "Can't read local variable in its own initializer.");
  }
  const bool assigns = can_assign && tokens_.Match("=");
  if (assigns) Expression();
  const std::optional<Place> place = scopes_.Resolve(name);
  if (!place) {
    Emit(assigns ? Op::kSetGlobal : Op::kGetGlobal, GlobalIndex(name));
  } else if (place->is_local) {
    Emit(assigns ? Op::kSetLocal : Op::kGetLocal, place->index);
  } else {
    Emit(assigns ? Op::kSetUpvalue : Op::kGetUpvalue, place->index);
  }
}

uint8_t Parser::Arguments() {
  int count = 0;
  if (!tokens_.next().Is(")")) {
    do {
      Expression();
      if (++count > kMaxArguments) {
        tokens_.Error(tokens_.last(), "Can't have more than 255 arguments.");
      }
    } while (tokens_.Match(","));
  }
  tokens_.Expect(")", "Expect ')' after arguments.");
  return count;
}

}  // namespace lox
