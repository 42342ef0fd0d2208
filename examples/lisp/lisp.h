// A small Lisp on Tenure's C API: its values, its objects and its state.
//
// A function that takes a Lisp may allocate, so a Value that its caller needs afterwards goes in a
// local. It may also fail by longjmp, and then nobody pops those locals: Try restores a mark.
#ifndef EXAMPLES_LISP_LISP_H_
#define EXAMPLES_LISP_LISP_H_

#include <setjmp.h>
#include <stdio.h>

#include "tenure/tenure.h"

// The low three bits say what a value is. An integer has only the lowest, so it keeps 63 bits.
typedef uint64_t Value;
enum {
  kTagMask = 7,
  kObjectTag = 0,
  kIntegerTag = 1,
  kPairTag = 2,
  kConstantTag = 4,
  kBuiltinTag = 6
};
enum { kNil = 4, kFalse = 12, kTrue = 20, kUnbound = 28 };
#define MAX_INTEGER (INT64_MAX / 2)
#define MIN_INTEGER (INT64_MIN / 2)

// Behind kObjectTag, the id in the header tells which type it is.
enum { kPairId = 1, kSymbolId, kClosureId, kTableId };

typedef struct Pair {
  Value car, cdr;
} Pair;

typedef struct Symbol {
  struct Symbol* next;  // In its bucket.
  Value global;
  char name[];
} Symbol;

typedef struct Closure {
  Value parameters, body;
  Value environment;  // A list of (symbol . value).
} Closure;

// A symbol that names a special form keeps its number in the header's user bits.
typedef enum Form { kCall, kQuote, kIf, kDefine, kSet, kLambda, kLet, kBegin, kTry } Form;

enum { kMaxDepth = 5000, kStackSlots = 1 << 16 };

typedef struct Lisp {
  tenure_heap* heap;
  tenure_mutator* m;
  tenure_handle symbols;  // A table of buckets.
  jmp_buf* handler;
  int depth;  // Of recursion in C.
  char error[256];
  Value* top;
  Value stack[kStackSlots];  // Arguments. Those below `top` are roots.
} Lisp;

static inline bool IsInteger(Value v) { return v & kIntegerTag; }
static inline bool IsPair(Value v) { return (v & kTagMask) == kPairTag; }
static inline bool IsBuiltin(Value v) { return (v & kTagMask) == kBuiltinTag; }
static inline bool IsObject(Value v, tenure_type_id id) {
  return (v & kTagMask) == kObjectTag && tenure_type_of((void*)v) == id;
}
static inline Value FromInteger(int64_t n) { return (Value)n << 1 | kIntegerTag; }
static inline int64_t AsInteger(Value v) { return (int64_t)v >> 1; }
static inline Pair* AsPair(Value v) { return (Pair*)(v - kPairTag); }
static inline Symbol* AsSymbol(Value v) { return (Symbol*)v; }
static inline Closure* AsClosure(Value v) { return (Closure*)v; }

// objects.c. These keep their own arguments alive. OpenHeap returns false if it fails.
bool OpenHeap(Lisp* lisp, tenure_error* error);
Value Cons(Lisp* lisp, Value car, Value cdr);
Value MakeClosure(Lisp* lisp, Value parameters, Value body, Value environment);
Value Intern(Lisp* lisp, const char* name);
void Push(Lisp* lisp, Value value);
// Pops the stack down to `base`, and returns those values as a list that ends in `tail`.
Value PopList(Lisp* lisp, const Value* base, Value tail);

// errors.c. Try returns false, with the message in `lisp->error`, if `body` calls Fail.
bool Try(Lisp* lisp, void (*body)(Lisp* lisp, void* context), void* context);
_Noreturn void Fail(Lisp* lisp, const char* format, ...);
// Counts one more level of recursion. The caller takes it off `lisp->depth` again.
void Descend(Lisp* lisp, const char* what);

// read.c. Read returns kUnbound at the end of the input.
typedef struct Source {
  FILE* file;
  int line;
} Source;
Value Read(Lisp* lisp, Source* source);

// print.c. It does not allocate.
void Print(Lisp* lisp, Value value);

// eval.c
void DefineForms(Lisp* lisp);
Value Eval(Lisp* lisp, Value expression, Value environment);

// builtins.c. A builtin's arguments are the stack from `arguments` up.
void DefineBuiltins(Lisp* lisp);
Value CallBuiltin(Lisp* lisp, Value builtin, Value* arguments);

#endif  // EXAMPLES_LISP_LISP_H_
