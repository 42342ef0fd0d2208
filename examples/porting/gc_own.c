// Step 0: the mark-sweep collector that the VM starts with.
#include <stdlib.h>

#include "examples/porting/vm.h"

enum { kLeastThreshold = 64 };

static void Mark(Object* object) {
  while (object != NULL && !object->marked) {
    object->marked = true;
    if (object->kind != kPair) return;
    Mark(((Pair*)object)->head);
    object = ((Pair*)object)->tail;
  }
}

static void Sweep(Vm* vm) {
  for (Object** link = &vm->objects; *link != NULL;) {
    Object* object = *link;
    if (object->marked) {
      object->marked = false;
      link = &object->next;
    } else {
      *link = object->next;
      free(object);
      --vm->count;
    }
  }
}

static void Collect(Vm* vm) {
  for (Object** slot = vm->stack; slot < vm->top; ++slot) Mark(*slot);
  Sweep(vm);
  vm->threshold = 2 * vm->count + kLeastThreshold;
  ++vm->collections;
}

void StartHeap(Vm* vm) { vm->threshold = kLeastThreshold; }

void StopHeap(Vm* vm) { Sweep(vm); }

Object* Allocate(Vm* vm, Kind kind) {
  if (vm->count >= vm->threshold) Collect(vm);
  Object* object = calloc(1, kind == kPair ? sizeof(Pair) : sizeof(Number));
  if (object == NULL) Fail("out of memory");
  object->kind = kind;
  object->next = vm->objects;
  vm->objects = object;
  ++vm->count;
  return object;
}

size_t Collections(const Vm* vm) { return vm->collections; }
