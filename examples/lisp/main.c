// The `lisp` command: runs a file, or a prompt.
#include <errno.h>
#include <string.h>
#include <sysexits.h>

#include "examples/lisp/lisp.h"

static void DefineGlobals(Lisp* lisp, void* unused) {
  (void)unused;
  DefineForms(lisp);
  DefineBuiltins(lisp);
}

static void RunAll(Lisp* lisp, void* context) {
  Source* source = context;
  while (true) {
    if (source->file == stdin) {
      fputs("> ", stdout);
      fflush(stdout);
    }
    const Value expression = Read(lisp, source);
    if (expression == kUnbound) break;
    const Value value = Eval(lisp, expression, kNil);
    if (source->file == stdin) {
      Print(lisp, value);
      putchar('\n');
    }
  }
  if (source->file == stdin) putchar('\n');
}

// An error ends a file. The prompt drops the rest of the line and goes on.
static int Run(Lisp* lisp, const char* name, FILE* file) {
  if (!Try(lisp, DefineGlobals, NULL)) {
    fprintf(stderr, "lisp: %s\n", lisp->error);
    return EX_SOFTWARE;
  }
  Source source = {file, 1};
  while (!Try(lisp, RunAll, &source)) {
    fflush(stdout);
    fprintf(stderr, "%s:%d: error: %s\n", name, source.line, lisp->error);
    if (file != stdin) return EX_SOFTWARE;
    for (int c = 0; c != '\n' && c != EOF;) c = getc(file);
    ++source.line;
  }
  if (!ferror(file) && fflush(stdout) == 0 && !ferror(stdout)) return EX_OK;
  fprintf(stderr, "lisp: %s: %s\n", ferror(file) ? name : "standard output", strerror(errno));
  return EX_IOERR;
}

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    fputs(
        "Usage: lisp [FILE]\n"
        "TENURE_OPTIONS sets the collector's options, such as heap_limit=64M,log=1.\n",
        stderr);
    return EX_USAGE;
  }
  FILE* file = argc == 2 ? fopen(argv[1], "rb") : stdin;
  if (file == NULL) {
    fprintf(stderr, "lisp: %s: %s\n", argv[1], strerror(errno));
    return EX_IOERR;
  }
  static Lisp lisp;
  tenure_error error;
  int status = EX_OK;
  if (OpenHeap(&lisp, &error)) {
    status = Run(&lisp, argc == 2 ? argv[1] : "stdin", file);
  } else {
    fprintf(stderr, "lisp: %s\n", error.message);
    status = error.code == TENURE_ERROR_REFUSED ? EX_USAGE : EX_SOFTWARE;
  }
  tenure_heap_destroy(lisp.heap);
  fclose(file);
  return status;
}
