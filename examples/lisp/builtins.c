// The built-in procedures. Each is an immediate value that holds its number.
#include "examples/lisp/lisp.h"

typedef enum Builtin {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kLess,
  kEqual,
  kIsEq,
  kIsNull,
  kIsPair,
  kCons,
  kCar,
  kCdr,
  kSetCar,
  kSetCdr,
  kPrint,
  kError,
  kCollect,
  kBuiltinCount
} Builtin;

static const struct {
  const char* name;
  int arity;
} kBuiltins[kBuiltinCount] = {
    [kAdd] = {"+", 2},           [kSubtract] = {"-", 2},      [kMultiply] = {"*", 2},
    [kDivide] = {"/", 2},        [kLess] = {"<", 2},          [kEqual] = {"=", 2},
    [kIsEq] = {"eq?", 2},        [kIsNull] = {"null?", 1},    [kIsPair] = {"pair?", 1},
    [kCons] = {"cons", 2},       [kCar] = {"car", 1},         [kCdr] = {"cdr", 1},
    [kSetCar] = {"set-car!", 2}, [kSetCdr] = {"set-cdr!", 2}, [kPrint] = {"print", 1},
    [kError] = {"error", 1},     [kCollect] = {"collect", 0}};

void DefineBuiltins(Lisp* lisp) {
  for (Value i = 0; i < kBuiltinCount; ++i) {
    Symbol* symbol = AsSymbol(Intern(lisp, kBuiltins[i].name));
    TENURE_STORE(lisp->m, symbol->global, i << 3 | kBuiltinTag);
  }
}

static Value FromBool(bool truth) { return truth ? kTrue : kFalse; }

static Value Arithmetic(Lisp* lisp, Builtin which, Value left, Value right) {
  if (!IsInteger(left) || !IsInteger(right)) Fail(lisp, "%s needs integers", kBuiltins[which].name);
  const int64_t a = AsInteger(left), b = AsInteger(right);
  if (which == kLess || which == kEqual) return FromBool(which == kLess ? a < b : a == b);
  if (which == kDivide && b == 0) Fail(lisp, "division by zero");
  int64_t n = which == kAdd ? a + b : which == kSubtract ? a - b : which == kDivide ? a / b : 0;
  if ((which == kMultiply && __builtin_mul_overflow(a, b, &n)) || n < MIN_INTEGER ||
      n > MAX_INTEGER) {
    Fail(lisp, "integer overflow");
  }
  return FromInteger(n);
}

static Value Access(Lisp* lisp, Builtin which, const Value* arguments) {
  if (!IsPair(arguments[0])) Fail(lisp, "%s needs a pair", kBuiltins[which].name);
  Pair* pair = AsPair(arguments[0]);
  if (which == kSetCar) TENURE_STORE(lisp->m, pair->car, arguments[1]);
  if (which == kSetCdr) TENURE_STORE(lisp->m, pair->cdr, arguments[1]);
  return which == kCar ? pair->car : which == kCdr ? pair->cdr : kNil;
}

Value CallBuiltin(Lisp* lisp, Value builtin, Value* arguments) {
  const Builtin which = builtin >> 3;
  if (lisp->top - arguments != kBuiltins[which].arity) {
    Fail(lisp, "%s takes %d argument(s)", kBuiltins[which].name, kBuiltins[which].arity);
  }
  switch (which) {
    case kIsEq:
      return FromBool(arguments[0] == arguments[1]);
    case kIsNull:
      return FromBool(arguments[0] == kNil);
    case kIsPair:
      return FromBool(IsPair(arguments[0]));
    case kCons:
      return Cons(lisp, arguments[0], arguments[1]);
    case kCar:
    case kCdr:
    case kSetCar:
    case kSetCdr:
      return Access(lisp, which, arguments);
    case kPrint:
      Print(lisp, arguments[0]);
      putchar('\n');
      return kNil;
    case kError:
      if (!IsObject(arguments[0], kSymbolId)) Fail(lisp, "error needs a symbol");
      Fail(lisp, "%s", AsSymbol(arguments[0])->name);
    case kCollect:
      tenure_collect(lisp->m, TENURE_COLLECT_MAJOR);
      return FromInteger((int64_t)tenure_heap_stats(lisp->heap).live_bytes);
    default:
      return Arithmetic(lisp, which, arguments[0], arguments[1]);
  }
}
