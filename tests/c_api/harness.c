#include "tests/c_api/harness.h"

#include <stdio.h>
#include <stdlib.h>

tenure_heap* heap;

void FailCheck(const char* file, int line, const char* condition) {
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
  _Exit(EXIT_FAILURE);
}

bool HasOption(const char* text) {
  char options[256];
  CHECK(tenure_heap_options(heap, options, sizeof(options)) < sizeof(options));
  return strstr(options, text) != NULL;
}

uint64_t Collections(void) {
  const tenure_stats stats = tenure_heap_stats(heap);
  return stats.minor_collections + stats.major_collections;
}

void Register(const tenure_type_spec* type) {
  tenure_error error;
  if (tenure_register(heap, type, &error) != type->id) FailCheck(__FILE__, __LINE__, error.message);
}

void Age(tenure_mutator* m) {
  CHECK(tenure_collect(m, TENURE_COLLECT_MINOR) && tenure_collect(m, TENURE_COLLECT_MINOR));
  CHECK(tenure_collect(m, TENURE_COLLECT_MAJOR));
}

void Churn(tenure_mutator* m) {
  CHECK(tenure_verify(heap, NULL, NULL) == 0);
  for (int round = 0; round < 3; ++round) {
    CHECK(tenure_collect(m, TENURE_COLLECT_MINOR));
    for (int i = 0; i < 8; ++i) CHECK(MakeCell(m, -1, NULL) != NULL);
  }
}

uint64_t LiveBytes(tenure_mutator* m) {
  CHECK(tenure_collect(m, TENURE_COLLECT_MAJOR));
  return tenure_heap_stats(heap).live_bytes;
}

static void Run(const Test* test, const char* mode, const char* more) {
  char options[128];
  snprintf(options, sizeof(options), "mode=%s,heap_limit=4M,address_space=256M%s", mode, more);
  fprintf(stderr, "%s with %s\n", test->name, options);
  tenure_error error;
  heap = tenure_heap_create(options, &kCellHost, &error);
  if (heap == NULL) FailCheck(__FILE__, __LINE__, error.message);
  Register(&kCellType);
  test->run(tenure_heap_mutator(heap));
  // A test may destroy the heap itself.
  CHECK(heap == NULL || tenure_verify(heap, NULL, NULL) == 0);
  tenure_heap_destroy(heap);
}

int main(void) {
  const char* const modes[] = {"generational", "semispace", "marksweep"};
  for (const Test* test = kTests; test->run != NULL; ++test) {
    for (int mode = 0; mode < 3; ++mode) {
      Run(test, modes[mode], "");
      Run(test, modes[mode], ",check=1");
      if (test->is_long) continue;
      Run(test, modes[mode], ",nursery=64K");
      Run(test, modes[mode], ",stress=1,check=1");
    }
  }
  return EXIT_SUCCESS;
}
