// The reader. The items of an unfinished list wait on the stack, where they are roots.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "examples/lisp/lisp.h"

enum { kMaxToken = 127 };

static int Peek(Source* source) { return ungetc(getc(source->file), source->file); }

// Skips spaces and comments, and returns the character after them without taking it.
static int SkipSpace(Source* source) {
  for (bool in_comment = false;; getc(source->file)) {
    const int c = Peek(source);
    in_comment = c == ';' || (in_comment && c != '\n');
    if (c == EOF || !(in_comment || isspace(c))) return c;
    if (c == '\n') ++source->line;
  }
}

static Value ReadDatum(Lisp* lisp, Source* source);

static Value ReadAtom(Lisp* lisp, Source* source) {
  char token[kMaxToken + 1];
  size_t length = 0;
  for (int c; (c = Peek(source)) != EOF && !isspace(c) && !memchr("();'", c, 4);) {
    getc(source->file);
    if (iscntrl(c) || c == '"') Fail(lisp, "unexpected character 0x%02x", c);
    if (length == kMaxToken) Fail(lisp, "a token is longer than %d bytes", kMaxToken);
    token[length++] = (char)c;
    // A byte order mark counts as space.
    if (length == 3 && memcmp(token, "\xEF\xBB\xBF", 3) == 0) return kUnbound;
  }
  token[length] = '\0';
  if (strcmp(token, "#t") == 0) return kTrue;
  if (strcmp(token, "#f") == 0) return kFalse;
  char* end = NULL;
  const long long number = strtoll(token, &end, 10);
  if (*end != '\0') return Intern(lisp, token);
  if (number < MIN_INTEGER || number > MAX_INTEGER) Fail(lisp, "%s is out of range", token);
  return FromInteger(number);
}

static bool IsDot(Value v) { return IsObject(v, kSymbolId) && strcmp(AsSymbol(v)->name, ".") == 0; }

static Value ReadList(Lisp* lisp, Source* source) {
  const int line = source->line;
  Value* const base = lisp->top;
  for (int c; (c = SkipSpace(source)) != ')'; Push(lisp, ReadDatum(lisp, source))) {
    if (c == EOF) Fail(lisp, "the '(' on line %d is never closed", line);
  }
  getc(source->file);
  Value tail = kNil;
  if (lisp->top - base >= 3 && IsDot(lisp->top[-2])) {
    tail = lisp->top[-1];
    lisp->top -= 2;
  }
  for (const Value* item = base; item != lisp->top; ++item) {
    if (IsDot(*item)) Fail(lisp, "misplaced '.'");
  }
  return PopList(lisp, base, tail);
}

static Value ReadQuoted(Lisp* lisp, Source* source) {
  Value* const base = lisp->top;
  Push(lisp, Intern(lisp, "quote"));
  Push(lisp, ReadDatum(lisp, source));
  return PopList(lisp, base, kNil);
}

static Value ReadDatum(Lisp* lisp, Source* source) {
  const Value datum = Read(lisp, source);
  if (datum == kUnbound) Fail(lisp, "unexpected end of input");
  return datum;
}

Value Read(Lisp* lisp, Source* source) {
  Value datum = kUnbound;
  Descend(lisp, "nesting");
  for (int c; datum == kUnbound && (c = SkipSpace(source)) != EOF;) {
    if (c == '(' || c == ')' || c == '\'') getc(source->file);
    if (c == ')') Fail(lisp, "unexpected ')'");
    datum = (c == '(' ? ReadList : c == '\'' ? ReadQuoted : ReadAtom)(lisp, source);
  }
  --lisp->depth;
  return datum;
}
