// The standard workloads through the C API, step for step as in bench/workloads/.
#ifndef BENCH_C_WORKLOADS_H_
#define BENCH_C_WORKLOADS_H_

#include "tenure/tenure.h"

typedef struct Workload {
  const char* name;
  const tenure_type_spec* types[5];   // Up to a null.
  int64_t (*run)(tenure_mutator* m);  // Returns the checksum.
} Workload;

extern const Workload kTrees, kGcBench, kSplay, kCache;

_Noreturn __attribute__((cold)) void ExitOutOfMemory(void);

static inline void* OrExit(void* allocated) {
  if (allocated == NULL) ExitOutOfMemory();
  return allocated;
}

#define RANDOM_SEED 2463534242U

// Marsaglia's xorshift.
static inline uint32_t NextRandom(uint32_t* state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  return *state ^= *state << 5;
}

#endif  // BENCH_C_WORKLOADS_H_
