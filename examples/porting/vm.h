// A tiny stack machine, at each step of docs/porting.md. Step 0 has a collector of its own.
#ifndef EXAMPLES_PORTING_VM_H_
#define EXAMPLES_PORTING_VM_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef STEP
#define STEP 0
#endif

#if STEP >= 1
#include "tenure/tenure.h"
#endif

typedef enum Kind { kNumber, kPair } Kind;

// Null is the empty list.
typedef struct Object {
#if STEP == 0
  struct Object* next;  // Every object is on one list, for sweeping.
  bool marked;
#endif
  Kind kind;
} Object;

typedef struct Number {
  Object base;
  uint32_t value;
} Number;

typedef struct Pair {
  Object base;
  Object* head;
  Object* tail;
} Pair;

enum { kStackSlots = 256 };

typedef struct Vm {
  Object* stack[kStackSlots];
  Object** top;
#if STEP == 0
  Object* objects;
  size_t count, threshold, collections;
#else
  tenure_heap* heap;
  tenure_mutator* m;
#endif
} Vm;

// The collector: gc_own.c or gc_tenure.c.
void StartHeap(Vm* vm);
void StopHeap(Vm* vm);
Object* Allocate(Vm* vm, Kind kind);  // Zeroed. May collect.
size_t Collections(const Vm* vm);

_Noreturn void Fail(const char* message);

#endif  // EXAMPLES_PORTING_VM_H_
