// The workloads on the C library's malloc.
#include "bench/workloads/catalog.h"
#include "bench/workloads/malloc_memory.h"

int main(int argc, char** argv) {
  return tenure::bench::RunNamedWorkload<tenure::bench::MallocMemory>(argc, argv);
}
