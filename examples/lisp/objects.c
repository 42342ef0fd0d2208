// Setting up the heap, and allocating from it.
#include <string.h>

#include "examples/lisp/lisp.h"

static const tenure_field_spec kPairFields[] = {TENURE_FIELD(Pair, car), TENURE_FIELD(Pair, cdr)};
static const tenure_type_spec kPairType = {.id = kPairId,
                                           .name = "Pair",
                                           .fixed_bytes = sizeof(Pair),
                                           .fields = kPairFields,
                                           .field_count = 2};

static const tenure_field_spec kSymbolFields[] = {TENURE_FIELD(Symbol, next),
                                                  TENURE_FIELD(Symbol, global)};
static const tenure_type_spec kSymbolType = {.id = kSymbolId,
                                             .name = "Symbol",
                                             .fixed_bytes = offsetof(Symbol, name),
                                             .fields = kSymbolFields,
                                             .field_count = 2,
                                             .element_bytes = 1};

static const tenure_field_spec kClosureFields[] = {TENURE_FIELD(Closure, parameters),
                                                   TENURE_FIELD(Closure, body),
                                                   TENURE_FIELD(Closure, environment)};
static const tenure_type_spec kClosureType = {.id = kClosureId,
                                              .name = "Closure",
                                              .fixed_bytes = sizeof(Closure),
                                              .fields = kClosureFields,
                                              .field_count = 3};

// Nothing but an array of pointers.
enum { kBuckets = 256 };
static const tenure_field_spec kBucket = {.kind = TENURE_POINTER};
static const tenure_type_spec kTableType = {.id = kTableId,
                                            .name = "Table",
                                            .element_bytes = sizeof(Symbol*),
                                            .element_fields = &kBucket,
                                            .element_field_count = 1};

TENURE_DEFINE_NEW(NewPair, Pair, &kPairType)
TENURE_DEFINE_NEW(NewClosure, Closure, &kClosureType)

bool OpenHeap(Lisp* lisp, tenure_error* error) {
  const tenure_reference_tag tags[] = {{kTagMask, kObjectTag}, {kTagMask, kPairTag}};
  const tenure_host host = {.reference_tags = tags, .reference_tag_count = 2};
  tenure_heap* heap = lisp->heap = tenure_heap_create_with_environment(NULL, &host, error);
  if (heap == NULL) return false;
  lisp->m = tenure_heap_mutator(heap);
  lisp->symbols = tenure_handle_new(lisp->m, tenure_pointer(NULL));
  lisp->top = lisp->stack;
  tenure_root_range_new(lisp->m, "stack", TENURE_SLOT(*lisp->stack), TENURE_SLOT(lisp->top));
  return tenure_register(heap, &kPairType, error) && tenure_register(heap, &kSymbolType, error) &&
         tenure_register(heap, &kClosureType, error) && tenure_register(heap, &kTableType, error);
}

static void* OrFail(Lisp* lisp, void* allocated) {
  if (allocated == NULL) Fail(lisp, "out of memory");
  return allocated;
}

// No roots are needed: the fields of a new object survive its allocation.
Value Cons(Lisp* lisp, Value car, Value cdr) {
  return (Value)OrFail(lisp, NewPair(lisp->m, (Pair){car, cdr})) + kPairTag;
}

Value MakeClosure(Lisp* lisp, Value parameters, Value body, Value environment) {
  return (Value)OrFail(lisp, NewClosure(lisp->m, (Closure){parameters, body, environment}));
}

// The table may move, so this is good only until the next allocation.
static Symbol** Buckets(Lisp* lisp) { return tenure_handle_get(lisp->m, lisp->symbols).pointer; }

Value Intern(Lisp* lisp, const char* name) {
  tenure_mutator* m = lisp->m;
  if (Buckets(lisp) == NULL) {
    void* table = OrFail(lisp, tenure_allocate(m, &kTableType, kBuckets));
    tenure_handle_set(m, lisp->symbols, tenure_pointer(table));
  }
  size_t index = 0;
  for (const char* c = name; *c != '\0'; ++c) index = (index * 31 + (unsigned char)*c) % kBuckets;
  for (Symbol* symbol = Buckets(lisp)[index]; symbol != NULL; symbol = symbol->next) {
    if (strcmp(symbol->name, name) == 0) return (Value)symbol;
  }
  const size_t bytes = strlen(name) + 1;
  Symbol* symbol = OrFail(lisp, tenure_allocate(m, &kSymbolType, bytes));
  memcpy(symbol->name, name, bytes);
  TENURE_STORE(m, symbol->global, kUnbound);
  TENURE_STORE(m, symbol->next, Buckets(lisp)[index]);
  TENURE_STORE(m, Buckets(lisp)[index], symbol);
  return (Value)symbol;
}

// A root range needs no barrier.
void Push(Lisp* lisp, Value value) {
  if (lisp->top == lisp->stack + kStackSlots) Fail(lisp, "too many arguments or list items");
  *lisp->top++ = value;
}

Value PopList(Lisp* lisp, const Value* base, Value tail) {
  while (lisp->top != base) tail = Cons(lisp, *--lisp->top, tail);
  return tail;
}
