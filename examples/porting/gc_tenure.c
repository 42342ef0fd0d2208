// Steps 1 to 3: what replaces gc_own.c.
#ifndef STEP
#define STEP 3
#define CLAIMED_STEP 3
#endif

#include "examples/porting/vm.h"

static const tenure_field_spec kPairFields[] = {TENURE_FIELD(Pair, head), TENURE_FIELD(Pair, tail)};
static const tenure_type_spec kTypes[] = {
    [kNumber] = {.id = 1, .name = "Number", .fixed_bytes = sizeof(Number)},
    [kPair] = {.id = 2,
               .name = "Pair",
               .fixed_bytes = sizeof(Pair),
               .fields = kPairFields,
               .field_count = 2},
};

void StartHeap(Vm* vm) {
  const tenure_host host = {.skips_barriers = CLAIMED_STEP < 2, .forbids_moves = CLAIMED_STEP < 3};
  tenure_error error;
  vm->heap = tenure_heap_create_with_environment(NULL, &host, &error);
  if (vm->heap == NULL || !tenure_register(vm->heap, &kTypes[kNumber], &error) ||
      !tenure_register(vm->heap, &kTypes[kPair], &error)) {
    Fail(error.message);
  }
  vm->m = tenure_heap_mutator(vm->heap);
  tenure_root_range_new(vm->m, "stack", TENURE_SLOT(*vm->stack), TENURE_SLOT(vm->top));
}

Object* Allocate(Vm* vm, Kind kind) {
  Object* object = tenure_allocate(vm->m, &kTypes[kind], 0);
  if (object == NULL) Fail("out of memory");
  object->kind = kind;
  return object;
}

void StopHeap(Vm* vm) { tenure_heap_destroy(vm->heap); }

size_t Collections(const Vm* vm) {
  const tenure_stats stats = tenure_heap_stats(vm->heap);
  return stats.minor_collections + stats.major_collections;
}
