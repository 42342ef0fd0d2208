// The object type that the C API's tests share, compiled as C and usable from C++.
#ifndef TESTS_C_API_CELL_H_
#define TESTS_C_API_CELL_H_

#include "tenure/tenure.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Cell {
  struct Cell* next;
  uint64_t boxed;  // A reference when its low bits are kCellTag.
  int64_t value;
} Cell;

enum { kCellId = 100, kCellTag = 2, kImmediate = 7 };
extern const tenure_type_spec kCellType;
extern const tenure_host kCellHost;

static inline uint64_t Box(const void* object) { return (uint64_t)object + kCellTag; }
static inline Cell* Unbox(uint64_t boxed) { return (Cell*)(boxed - kCellTag); }

// These two return null when the heap is full.
Cell* MakeCell(tenure_mutator* m, int64_t value, Cell* next);
// Its values count down to 0.
Cell* MakeCells(tenure_mutator* m, int64_t length);
bool AreCells(const Cell* list, int64_t length);

#ifdef __cplusplus
}
#endif

#endif  // TESTS_C_API_CELL_H_
