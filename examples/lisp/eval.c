// The evaluator. It loops instead of recursing for an expression in tail position.
#include "examples/lisp/lisp.h"

// One activation of Eval. Both are locals, so the collector keeps them up to date.
typedef struct Frame {
  Value* code;
  Value* environment;
} Frame;

void DefineForms(Lisp* lisp) {
  const char* const names[] = {
      [kQuote] = "quote",   [kIf] = "if",   [kDefine] = "define", [kSet] = "set!",
      [kLambda] = "lambda", [kLet] = "let", [kBegin] = "begin",   [kTry] = "try"};
  for (Form form = kQuote; form <= kTry; ++form) {
    tenure_set_user_bits(AsSymbol(Intern(lisp, names[form])), form);
  }
}

// Removes the first item of `*list`.
static Value Take(Lisp* lisp, Value* list) {
  if (!IsPair(*list)) Fail(lisp, "malformed expression");
  const Pair* pair = AsPair(*list);
  *list = pair->cdr;
  return pair->car;
}

static Value TakeLast(Lisp* lisp, Value* list) {
  const Value last = Take(lisp, list);
  if (*list != kNil) Fail(lisp, "malformed expression");
  return last;
}

static Symbol* RequireSymbol(Lisp* lisp, Value name) {
  if (!IsObject(name, kSymbolId)) Fail(lisp, "a variable's name must be a symbol");
  return AsSymbol(name);
}

// The slot is inside an object, so it is good only until the next allocation.
static Value* Find(Lisp* lisp, Value name, Value environment) {
  Symbol* symbol = RequireSymbol(lisp, name);
  for (; environment != kNil; environment = AsPair(environment)->cdr) {
    Pair* binding = AsPair(AsPair(environment)->car);
    if (binding->car == name) return &binding->cdr;
  }
  if (symbol->global == kUnbound) Fail(lisp, "%s is not defined", symbol->name);
  return &symbol->global;
}

static void Bind(Lisp* lisp, Frame frame, Value name, Value value) {
  RequireSymbol(lisp, name);
  // Two statements: C might read the environment first, and the inner Cons might then move it.
  const Value binding = Cons(lisp, name, value);
  *frame.environment = Cons(lisp, binding, *frame.environment);
}

static Value EvalNext(Lisp* lisp, Frame frame) {
  return Eval(lisp, Take(lisp, frame.code), *frame.environment);
}

// Each of these takes the rest of its form in `*frame.code`. It returns its value, or kTail after
// putting there the expression that gives it.
enum { kTail = kUnbound };

static Value Begin(Lisp* lisp, Frame frame) {
  while (IsPair(*frame.code) && AsPair(*frame.code)->cdr != kNil) EvalNext(lisp, frame);
  *frame.code = TakeLast(lisp, frame.code);
  return kTail;
}

static Value If(Lisp* lisp, Frame frame) {
  const Value test = EvalNext(lisp, frame);
  const Value then = Take(lisp, frame.code);
  const Value otherwise = *frame.code == kNil ? kNil : TakeLast(lisp, frame.code);
  *frame.code = test != kFalse ? then : otherwise;
  return kTail;
}

static Value Assign(Lisp* lisp, Frame frame, Form form) {
  Value* name = TENURE_PUSH_LOCAL(lisp->m, Value, Take(lisp, frame.code));
  Value value = kNil;
  if (form == kDefine && IsPair(*name)) {
    value = MakeClosure(lisp, AsPair(*name)->cdr, *frame.code, *frame.environment);
    *name = AsPair(*name)->car;
  } else {
    value = Eval(lisp, TakeLast(lisp, frame.code), *frame.environment);
  }
  Value* slot =
      form == kSet ? Find(lisp, *name, *frame.environment) : &RequireSymbol(lisp, *name)->global;
  TENURE_STORE(lisp->m, *slot, value);
  TENURE_POP_LOCAL(lisp->m, name);
  return kNil;
}

// Each binding sees those before it.
static Value Let(Lisp* lisp, Frame frame) {
  Value* bindings = TENURE_PUSH_LOCAL(lisp->m, Value, Take(lisp, frame.code));
  while (*bindings != kNil) {
    Value binding = Take(lisp, bindings);
    Push(lisp, Take(lisp, &binding));
    const Value value = Eval(lisp, TakeLast(lisp, &binding), *frame.environment);
    Bind(lisp, frame, *--lisp->top, value);
  }
  TENURE_POP_LOCAL(lisp->m, bindings);
  return Begin(lisp, frame);
}

// `context` is a Frame, whose code is replaced by its value.
static void EvalInPlace(Lisp* lisp, void* context) {
  const Frame* frame = context;
  *frame->code = Eval(lisp, *frame->code, *frame->environment);
}

static Value TryOrElse(Lisp* lisp, Frame frame) {
  Value* attempt = TENURE_PUSH_LOCAL(lisp->m, Value, Take(lisp, frame.code));
  *frame.code = TakeLast(lisp, frame.code);
  const bool succeeded = Try(lisp, EvalInPlace, &(Frame){attempt, frame.environment});
  const Value value = succeeded ? *attempt : kTail;
  TENURE_POP_LOCAL(lisp->m, attempt);
  return value;
}

// The closure is at `base`, and its arguments are above it.
static Value Enter(Lisp* lisp, Frame frame, Value* base) {
  *frame.environment = AsClosure(*base)->environment;
  *frame.code = AsClosure(*base)->parameters;
  const Value* argument = base + 1;
  while (IsPair(*frame.code)) {
    if (argument == lisp->top) Fail(lisp, "too few arguments");
    Bind(lisp, frame, Take(lisp, frame.code), *argument++);
  }
  if (*frame.code != kNil) {
    const Value rest = PopList(lisp, argument, kNil);
    Bind(lisp, frame, *frame.code, rest);
  }
  if (argument != lisp->top) Fail(lisp, "too many arguments");
  *frame.code = AsClosure(*base)->body;
  lisp->top = base;
  return Begin(lisp, frame);
}

static Value Call(Lisp* lisp, Frame frame) {
  Value* const base = lisp->top;
  while (*frame.code != kNil) Push(lisp, EvalNext(lisp, frame));
  if (IsObject(*base, kClosureId)) return Enter(lisp, frame, base);
  if (!IsBuiltin(*base)) Fail(lisp, "only a procedure can be called");
  const Value value = CallBuiltin(lisp, *base, base + 1);
  lisp->top = base;
  return value;
}

static Value Step(Lisp* lisp, Frame frame) {
  if (IsObject(*frame.code, kSymbolId)) return *Find(lisp, *frame.code, *frame.environment);
  if (!IsPair(*frame.code)) return *frame.code;
  const Value head = AsPair(*frame.code)->car;
  const Form form = IsObject(head, kSymbolId) ? tenure_user_bits(AsSymbol(head)) : kCall;
  if (form != kCall) Take(lisp, frame.code);
  switch (form) {
    case kQuote:
      return TakeLast(lisp, frame.code);
    case kIf:
      return If(lisp, frame);
    case kDefine:
    case kSet:
      return Assign(lisp, frame, form);
    case kLambda: {
      const Value parameters = Take(lisp, frame.code);
      return MakeClosure(lisp, parameters, *frame.code, *frame.environment);
    }
    case kLet:
      return Let(lisp, frame);
    case kBegin:
      return Begin(lisp, frame);
    case kTry:
      return TryOrElse(lisp, frame);
    default:
      return Call(lisp, frame);
  }
}

Value Eval(Lisp* lisp, Value expression, Value environment) {
  Descend(lisp, "recursion");
  // Not in one initialiser, where C would leave the order of the pushes open.
  Frame frame;
  frame.code = TENURE_PUSH_LOCAL(lisp->m, Value, expression);
  frame.environment = TENURE_PUSH_LOCAL(lisp->m, Value, environment);
  Value value = kTail;
  while (value == kTail) value = Step(lisp, frame);
  TENURE_POP_LOCAL(lisp->m, frame.environment);
  TENURE_POP_LOCAL(lisp->m, frame.code);
  --lisp->depth;
  return value;
}
