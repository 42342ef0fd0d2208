// The printer.
#include <inttypes.h>

#include "examples/lisp/lisp.h"

static void PrintList(Lisp* lisp, Value list) {
  Descend(lisp, "the list being printed");
  Value slow = list;  // It goes at half speed, so a cycle brings `list` round to it.
  for (size_t i = 0; IsPair(list); ++i) {
    putchar(i == 0 ? '(' : ' ');
    Print(lisp, AsPair(list)->car);
    list = AsPair(list)->cdr;
    if (i % 2 == 1) slow = AsPair(slow)->cdr;
    if (list == slow) Fail(lisp, "the list being printed is circular");
  }
  if (list != kNil) {
    fputs(" . ", stdout);
    Print(lisp, list);
  }
  putchar(')');
  --lisp->depth;
}

void Print(Lisp* lisp, Value value) {
  if (IsPair(value)) {
    PrintList(lisp, value);
  } else if (IsInteger(value)) {
    printf("%" PRId64, AsInteger(value));
  } else if (IsObject(value, kSymbolId)) {
    fputs(AsSymbol(value)->name, stdout);
  } else if ((value & kTagMask) == kConstantTag) {
    fputs(value == kNil ? "()" : value == kTrue ? "#t" : "#f", stdout);
  } else {
    fputs("#<procedure>", stdout);
  }
}
