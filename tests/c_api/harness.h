// Runs tests that are written in C. Each gets a new heap that knows Cell: in each mode, plainly,
// with `check=1`, with a small nursery and under stress. The heap is verified afterwards.
#ifndef TESTS_C_API_HARNESS_H_
#define TESTS_C_API_HARNESS_H_

#include "tenure/tenure.h"     // IWYU pragma: export
#include "tests/c_api/cell.h"  // IWYU pragma: export

typedef struct Test {
  const char* name;
  void (*run)(tenure_mutator* m);
  bool is_long;  // Runs with neither the small nursery nor stress.
} Test;

#define TEST(function) \
  { #function, function, false }
#define LONG_TEST(function) \
  { #function, function, true }

// Each test program defines this, and ends it with a zero.
extern const Test kTests[];

extern tenure_heap* heap;

// Ends the program if it fails.
#define CHECK(condition) ((condition) ? (void)0 : FailCheck(__FILE__, __LINE__, #condition))
_Noreturn void FailCheck(const char* file, int line, const char* condition);

// Whether the heap's options include this text.
bool HasOption(const char* text);
uint64_t Collections(void);
void Register(const tenure_type_spec* type);

// Collects until all that lives is old, where there is an old space.
void Age(tenure_mutator* m);
// Runs minor collections and reuses what they free, so a reference that they miss reads wrongly.
void Churn(tenure_mutator* m);
// The bytes that a major collection keeps.
uint64_t LiveBytes(tenure_mutator* m);

#endif  // TESTS_C_API_HARNESS_H_
