// Errors, by longjmp.
#include <stdarg.h>

#include "examples/lisp/lisp.h"

bool Try(Lisp* lisp, void (*body)(Lisp* lisp, void* context), void* context) {
  jmp_buf handler;
  jmp_buf* const outer = lisp->handler;
  Value* const top = lisp->top;
  const int depth = lisp->depth;
  const tenure_root_mark mark = tenure_root_mark_take(lisp->m);
  lisp->handler = &handler;
  if (setjmp(handler) == 0) {
    body(lisp, context);
    lisp->handler = outer;
    return true;
  }
  // This drops every local that the abandoned frames held.
  tenure_root_mark_restore(lisp->m, mark);
  lisp->handler = outer;
  lisp->top = top;
  lisp->depth = depth;
  return false;
}

void Fail(Lisp* lisp, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(lisp->error, sizeof(lisp->error), format, arguments);
  va_end(arguments);
  longjmp(*lisp->handler, 1);
}

void Descend(Lisp* lisp, const char* what) {
  if (++lisp->depth > kMaxDepth) Fail(lisp, "%s is more than %d deep", what, kMaxDepth);
}
