// The grammar of variables, functions and classes.
#include <cstdint>
#include <utility>
#include <vector>

#include "examples/lox/compiler/parser.h"

namespace lox {

void Parser::Declaration() {
  if (tokens_.Match("var")) {
    VarDeclaration();
  } else if (tokens_.Match("fun")) {
    FunDeclaration();
  } else if (tokens_.Match("class")) {
    ClassDeclaration();
  } else {
    Statement();
  }
  tokens_.Recover();
}

void Parser::VarDeclaration() {
  const Token name = tokens_.ExpectName("Expect variable name.");
  Declare(name);
  if (tokens_.Match("=")) {
    Expression();
  } else {
    Emit(Op::kNil);
  }
  tokens_.Expect(";", "Expect ';' after variable declaration.");
  Define(name);
}

void Parser::FunDeclaration() {
  const Token name = tokens_.ExpectName("Expect function name.");
  Declare(name);
  FunctionBody(name, FunctionKind::kFunction);
  Define(name);
}

void Parser::ClassDeclaration() {
  const Token name = tokens_.ExpectName("Expect class name.");
  Declare(name);
  Emit(Op::kClass, StringConstant(name.text));
  Define(name);

  const bool derived = tokens_.Match("<");
  const ClassKind outer = std::exchange(class_, derived ? ClassKind::kDerived : ClassKind::kBase);
  scopes_.BeginBlock();
  if (derived) Superclass(name);
  Variable(name.text);
  if (derived) Emit(Op::kInherit);

  tokens_.Expect("{", "Expect '{' before class body.");
  while (!tokens_.next().Is("}") && !tokens_.AtEnd()) Method();
  tokens_.Expect("}", "Expect '}' after class body.");
  Emit(Op::kPop);
  EndBlock();
  class_ = outer;
}

// The superclass becomes a local called `super`, which the methods capture like any other.
void Parser::Superclass(const Token& subclass) {
  const Token name = tokens_.ExpectName("Expect superclass name.");
  if (name.text == subclass.text) tokens_.Error(name, "A class can't inherit from itself.");
  Variable(name.text);
  scopes_.Declare("super");
  scopes_.Define();
}

void Parser::Method() {
  const Token name = tokens_.ExpectName("Expect method name.");
  FunctionBody(name, name.text == "init" ? FunctionKind::kInitializer : FunctionKind::kMethod);
  Emit(Op::kMethod, StringConstant(name.text));
}

// Leaves a closure on the stack.
void Parser::FunctionBody(const Token& name, FunctionKind kind) {
  const Nested nested(*this);
  BeginFunction(kind);
  const int arity = Parameters();
  tokens_.Expect("{", "Expect '{' before function body.");
  BlockBody();
  DefaultReturn();

  std::vector<Place> captures;
  const Function* function = EndFunction(Intern(name.text), arity, captures);
  if (function == nullptr) return;
  Emit(Op::kClosure, builder().AddConstant(Value::Object(function)));
  for (const Place& place : captures) {
    Emit(place.is_local ? Op::kCaptureLocal : Op::kCaptureUpvalue, place.index);
  }
}

int Parser::Parameters() {
  tokens_.Expect("(", "Expect '(' after function name.");
  int count = 0;
  if (!tokens_.next().Is(")")) {
    do {
      if (++count > kMaxArguments) {
        tokens_.Error(tokens_.next(), "Can't have more than 255 parameters.");
      }
      const Token name = tokens_.ExpectName("Expect parameter name.");
      Declare(name);
      Define(name);
    } while (tokens_.Match(","));
  }
  tokens_.Expect(")", "Expect ')' after parameters.");
  return count;
}

void Parser::Declare(const Token& name) {
  if (scopes_.AtTopLevel() || scopes_.Declare(name.text)) return;
  tokens_.Error(name, "Already a variable with this name in this scope.");
}

// The value is on top of the stack, which for a local is already its slot.
void Parser::Define(const Token& name) {
  if (scopes_.AtTopLevel()) {
    Emit(Op::kDefineGlobal, GlobalIndex(name.text));
  } else {
    scopes_.Define();
  }
}

}  // namespace lox
