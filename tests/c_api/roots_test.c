// Every kind of root, scopes and longjmp.
#include <setjmp.h>

#include "tests/c_api/harness.h"

enum { kCellBytes = 8 + sizeof(Cell) };

static void LocalsKeepAndFollowBothKinds(tenure_mutator* m) {
  Cell** pointer = TENURE_PUSH_LOCAL(m, Cell*, NULL);
  uint64_t* tagged = TENURE_PUSH_LOCAL(m, uint64_t, Box(MakeCells(m, 2)));
  int64_t* immediate = TENURE_PUSH_LOCAL(m, int64_t, -1);
  Cell* list = MakeCells(m, 3);
  *pointer = list;
  Churn(m);
  CHECK(AreCells(*pointer, 3) && AreCells(Unbox(*tagged), 2) && *immediate == -1);
  TENURE_POP_LOCAL(m, immediate);
  TENURE_POP_LOCAL(m, tagged);
  CHECK(LiveBytes(m) == 3 * kCellBytes);
  TENURE_POP_LOCAL(m, pointer);
  CHECK(LiveBytes(m) == 0);
}

static void HandlesLastUntilReleasedInAnyOrder(tenure_mutator* m) {
  const tenure_handle pointer = tenure_handle_new(m, tenure_pointer(MakeCells(m, 1)));
  const tenure_handle tagged = tenure_handle_new(m, tenure_tagged(kImmediate));
  Age(m);
  tenure_handle_set(m, tagged, tenure_tagged(Box(MakeCells(m, 2))));
  Churn(m);
  CHECK(pointer.id != 0 && AreCells(tenure_handle_get(m, pointer).pointer, 1));
  CHECK(AreCells(Unbox(tenure_handle_get(m, tagged).tagged), 2));
  tenure_handle_release(m, pointer);
  CHECK(LiveBytes(m) == 2 * kCellBytes);
  tenure_handle_release(m, tagged);
  CHECK(LiveBytes(m) == 0);
}

static uint64_t RootsVisitedByAMinor(tenure_mutator* m) {
  const uint64_t before = tenure_heap_stats(heap).roots_visited;
  CHECK(tenure_collect(m, TENURE_COLLECT_MINOR));
  return tenure_heap_stats(heap).roots_visited - before;
}

static void ARangeFollowsItsTopAndItsBase(tenure_mutator* m) {
  uint64_t first[4], second[4];
  uint64_t* top = first;
  tenure_root_range* range =
      tenure_root_range_new(m, "stack", TENURE_SLOT(*first), TENURE_SLOT(top));
  for (int i = 0; i < 3; ++i) {
    const uint64_t boxed = Box(MakeCells(m, i + 1));
    *top++ = boxed;
  }
  memcpy(second, first, 3 * sizeof(*first));
  top = second + 2;
  tenure_root_range_rebase(m, range, second);
  tenure_root_range_suspend(m, range);
  Age(m);
  CHECK(LiveBytes(m) == 3 * kCellBytes);
  const uint64_t while_suspended = RootsVisitedByAMinor(m);
  tenure_root_range_resume(m, range);
  CHECK(RootsVisitedByAMinor(m) == while_suspended + (HasOption("generational") ? 2 : 0));

  TENURE_STORE(m, second[0], Box(MakeCells(m, 4)));
  Churn(m);
  CHECK(AreCells(Unbox(second[0]), 4) && AreCells(Unbox(second[1]), 2));
  tenure_root_range_release(m, range);
  CHECK(LiveBytes(m) == 0);
}

typedef struct Registers {
  Cell* cells[2];
  Cell* base;
  int64_t* interior;
} Registers;

static void TraceRegisters(tenure_tracer* tracer, void* context) {
  Registers* registers = context;
  tenure_visit_range(tracer, TENURE_SLOT(*registers->cells), 2, "cells");
  tenure_visit_interior(tracer, TENURE_SLOT(registers->base), TENURE_SLOT(registers->interior),
                        "base");
}

static void ARootCallbackUpdatesItsSlots(tenure_mutator* m) {
  Registers registers = {0};
  const tenure_callback_id id =
      tenure_add_root_callback(heap, "registers", TraceRegisters, &registers);
  for (int i = 0; i < 2; ++i) registers.cells[i] = MakeCells(m, i + 1);
  registers.base = MakeCells(m, 3);
  registers.interior = &registers.base->value;
  Churn(m);
  CHECK(AreCells(registers.cells[0], 1) && AreCells(registers.cells[1], 2));
  CHECK(AreCells(registers.base, 3) && registers.interior == &registers.base->value);
  tenure_remove_callback(heap, id);
  CHECK(LiveBytes(m) == 0);
}

typedef struct Interned {
  Cell* kept;
  uint64_t dropped;
  bool was_minor, is_young;
} Interned;

static void SweepInterned(const tenure_liveness* liveness, void* context) {
  Interned* table = context;
  CHECK(tenure_liveness_update(liveness, TENURE_SLOT(table->kept)));
  if (!tenure_liveness_update(liveness, TENURE_SLOT(table->dropped))) table->dropped = kImmediate;
  table->was_minor = tenure_liveness_is_minor(liveness);
  table->is_young = tenure_liveness_is_young(liveness, TENURE_SLOT(table->kept));
}

static void AnAfterTraceCallbackLearnsWhatDied(tenure_mutator* m) {
  Cell** kept = TENURE_PUSH_LOCAL(m, Cell*, MakeCells(m, 2));
  const uint64_t dropped = Box(MakeCells(m, 1));
  Interned table = {.kept = *kept, .dropped = dropped};
  const tenure_callback_id id = tenure_add_after_trace_callback(heap, SweepInterned, &table);
  CHECK(tenure_collect(m, TENURE_COLLECT_MINOR));
  CHECK(table.was_minor == HasOption("generational") && table.dropped == kImmediate);
  if (table.was_minor)
    CHECK(table.is_young == (tenure_space_of(heap, *kept) == TENURE_SPACE_YOUNG));
  CHECK(tenure_collect(m, TENURE_COLLECT_MAJOR));
  CHECK(!table.was_minor && table.kept == *kept);
  tenure_remove_callback(heap, id);
  TENURE_POP_LOCAL(m, kept);
}

static void NothingMovesInANoCollectScope(tenure_mutator* m) {
  const tenure_no_collect_scope outer = tenure_no_collect_begin(m);
  Cell* raw = MakeCells(m, 3);
  const tenure_no_collect_scope inner = tenure_no_collect_begin(m);
  CHECK(AreCells(MakeCells(m, 5000), 5000));
  tenure_no_collect_end(m, inner);
  CHECK(!tenure_collect(m, TENURE_COLLECT_MAJOR) && Collections() == 0 && AreCells(raw, 3));
  tenure_no_collect_end(m, outer);
  CHECK(LiveBytes(m) == 0);
}

static jmp_buf handler;

static void HoldRootsAndJump(tenure_mutator* m, int depth) {
  Cell** pointer = TENURE_PUSH_LOCAL(m, Cell*, MakeCells(m, 1));
  uint64_t* tagged = TENURE_PUSH_LOCAL(m, uint64_t, Box(MakeCells(m, 1)));
  const tenure_no_collect_scope scope = tenure_no_collect_begin(m);
  if (depth == 1) longjmp(handler, 1);
  if (depth > 1) HoldRootsAndJump(m, depth - 1);
  tenure_no_collect_end(m, scope);
  TENURE_POP_LOCAL(m, tagged);
  TENURE_POP_LOCAL(m, pointer);
}

static void Jump(tenure_mutator* m, void* object, void* context) {
  (void)object;
  ++*(int*)context;
  HoldRootsAndJump(m, 10);
}

static bool Jumps(tenure_mutator* m, bool from_finalizer) {
  if (setjmp(handler) != 0) return true;
  if (from_finalizer) {
    tenure_run_finalizers(m, SIZE_MAX);
  } else {
    HoldRootsAndJump(m, 10);
  }
  return false;
}

static void OneMarkRecoversFromEachLongjmp(tenure_mutator* m) {
  int finalized = 0;
  for (int i = 0; i < 2; ++i) CHECK(tenure_add_finalizer(m, MakeCells(m, 1), Jump, &finalized));
  Cell** kept = TENURE_PUSH_LOCAL(m, Cell*, MakeCells(m, 2));
  const tenure_root_mark mark = tenure_root_mark_take(m);
  for (int i = 0; i < 5; ++i) {
    CHECK(Jumps(m, i >= 3));
    tenure_root_mark_restore(m, mark);
    CHECK(LiveBytes(m) == (uint64_t)(4 - finalized) * kCellBytes && AreCells(*kept, 2));
  }
  CHECK(finalized == 2 && !Jumps(m, true));
  TENURE_POP_LOCAL(m, kept);
}

const Test kTests[] = {
    TEST(LocalsKeepAndFollowBothKinds),       TEST(HandlesLastUntilReleasedInAnyOrder),
    TEST(ARangeFollowsItsTopAndItsBase),      TEST(ARootCallbackUpdatesItsSlots),
    TEST(AnAfterTraceCallbackLearnsWhatDied), TEST(NothingMovesInANoCollectScope),
    TEST(OneMarkRecoversFromEachLongjmp),     {0}};
