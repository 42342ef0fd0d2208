// Runs one workload on Tenure, with the options in TENURE_OPTIONS, and prints its checksum.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>

#include "bench/c/workloads.h"

void ExitOutOfMemory(void) {
  fputs("workload: out of memory\n", stderr);
  exit(EXIT_FAILURE);
}

static int Run(const Workload* workload) {
  tenure_error error;
  tenure_heap* heap = tenure_heap_create_with_environment(NULL, NULL, &error);
  bool is_ready = heap != NULL;
  for (const tenure_type_spec* const* type = workload->types; is_ready && *type != NULL; ++type) {
    is_ready = tenure_register(heap, *type, &error);
  }
  if (is_ready) {
    printf("checksum=%" PRId64 "\n", workload->run(tenure_heap_mutator(heap)));
  } else {
    fprintf(stderr, "workload: %s\n", error.message);
  }
  tenure_heap_destroy(heap);
  return is_ready ? EXIT_SUCCESS : EX_USAGE;
}

int main(int argc, char** argv) {
  const Workload* const workloads[] = {&kTrees, &kGcBench, &kSplay, &kCache, NULL};
  for (const Workload* const* workload = workloads; argc == 2 && *workload != NULL; ++workload) {
    if (strcmp((*workload)->name, argv[1]) == 0) return Run(*workload);
  }
  fputs("usage: workload NAME\nNAME is one of: trees gcbench splay cache\n", stderr);
  return EX_USAGE;
}
