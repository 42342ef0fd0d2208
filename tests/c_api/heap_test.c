// Set-up, errors, limits, statistics, the verifier, idle time and threads.
#define _POSIX_C_SOURCE 200809L  // NOLINT(readability-identifier-naming): for setenv.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/c_api/harness.h"

static tenure_error error;

static bool Refused(const char* phrase) {
  return error.code == TENURE_ERROR_REFUSED && strstr(error.message, phrase) != NULL;
}

static void Replace(tenure_heap* other) {
  CHECK(other != NULL);
  tenure_heap_destroy(heap);
  heap = other;
}

static void BadSetUpIsRefusedWithAMessage(tenure_mutator* m) {
  (void)m;
  CHECK(!tenure_heap_create("heap_limt=1M", NULL, &error) && Refused("heap_limt"));
  CHECK(!tenure_heap_create("mode=x", NULL, NULL));
  const tenure_host no_promises = {.skips_barriers = true, .forbids_moves = true};
  CHECK(!tenure_heap_create("mode=semispace", &no_promises, &error) && Refused("moves"));
  tenure_host host = {.reference_tags = &(tenure_reference_tag){0xFF, 0}};
  CHECK(!tenure_heap_create(NULL, &host, &error) && Refused("reference_tag_count"));
  host.reference_tag_count = 1;
  CHECK(!tenure_heap_create(NULL, &host, &error) && Refused("reference_tags[0]"));
}

static void TheHostDecidesTheDefaultMode(tenure_mutator* m) {
  (void)m;
  Replace(tenure_heap_create(NULL, NULL, NULL));
  CHECK(HasOption("mode=generational"));
  Replace(tenure_heap_create("", &(tenure_host){.skips_barriers = true}, NULL));
  CHECK(HasOption("mode=semispace"));
  Replace(tenure_heap_create("", &(tenure_host){0}, NULL));
  CHECK(HasOption("mode=generational"));
  Replace(tenure_heap_create("", &(tenure_host){.forbids_moves = true}, NULL));
  CHECK(HasOption("mode=marksweep"));

  char start[5];
  CHECK(tenure_heap_options(heap, start, sizeof(start)) == tenure_heap_options(heap, NULL, 0));
  CHECK(strcmp(start, "mode") == 0);
}

static void TheEnvironmentIsReadOnlyOnRequest(tenure_mutator* m) {
  (void)m;
  setenv("TENURE_OPTIONS", "heap_limit=8M", 1);
  Replace(tenure_heap_create("heap_limit=2M", NULL, NULL));
  CHECK(tenure_heap_limit(heap) == 2 << 20);
  Replace(tenure_heap_create_with_environment("heap_limit=2M,mode=marksweep", NULL, NULL));
  CHECK(tenure_heap_limit(heap) == 8 << 20 && HasOption("mode=marksweep"));
  setenv("TENURE_OPTIONS", "colour=red", 1);
  CHECK(!tenure_heap_create_with_environment(NULL, NULL, &error) && Refused("colour"));
}

static void BadTypesAreRefusedWithAMessage(tenure_mutator* m) {
  (void)m;
  tenure_type_spec type = kCellType;
  CHECK(!tenure_register(heap, &type, &error) && Refused("belongs to type 'Cell'"));
  type.id = 1;
  type.field_count = 0;
  CHECK(!tenure_register(heap, &type, &error) && Refused("'Cell': fields and field_count"));
  CHECK(!tenure_register(heap, &(tenure_type_spec){0}, &error) && Refused("needs a name"));

  char name[2000] = {0};
  memset(name, 'n', sizeof(name) - 1);
  type = (tenure_type_spec){.name = name, .alignment = 32};
  CHECK(!tenure_register(heap, &type, &error) && Refused("n...n") && Refused("non-moving type"));
}

// As programs built with older and newer headers would call it.
static void StructsOfOtherVersionsAreUnderstood(tenure_mutator* m) {
  struct {
    tenure_type_spec known;
    size_t added;
  } newer = {{.id = 1, .name = "Newer", .alignment = 3}, 1};
  const size_t field = sizeof(tenure_field_spec);
  const size_t older = offsetof(tenure_type_spec, alignment);
  CHECK(tenure_internal_register(heap, &newer.known, older, field, &error) == 1);
  newer.known.id = 2;
  newer.known.alignment = 0;
  CHECK(!tenure_internal_register(heap, &newer.known, sizeof(newer), field, &error));
  CHECK(Refused("this version"));
  newer.added = 0;
  CHECK(tenure_internal_register(heap, &newer.known, sizeof(newer), field, &error) == 2);

  CHECK(tenure_collect(m, TENURE_COLLECT_MAJOR));
  tenure_stats stats = {.allocated_bytes = 77};
  tenure_internal_heap_stats(heap, &stats, offsetof(tenure_stats, allocated_bytes));
  CHECK(stats.major_collections == 1 && stats.allocated_bytes == 77);

  CHECK(!tenure_internal_heap_create("", false, NULL, 0, 0, &error) && Refused("layout 0"));
}

static void AFullHeapGivesNullAndStaysUsable(tenure_mutator* m) {
  Cell** kept = TENURE_PUSH_LOCAL(m, Cell*, MakeCells(m, 10));
  CHECK(MakeCells(m, 1 << 20) == NULL);
  CHECK(AreCells(MakeCells(m, 1000), 1000) && AreCells(*kept, 10));
  TENURE_POP_LOCAL(m, kept);
}

static bool DoubleTheLimit(tenure_heap* full, size_t bytes, void* context) {
  CHECK(full == heap && bytes == 8 + sizeof(Cell));
  ++*(int*)context;
  return tenure_set_limit(full, 2 * tenure_heap_limit(full), NULL);
}

static void TheLimitCallbackCanRaiseTheLimit(tenure_mutator* m) {
  int calls = 0;
  tenure_set_limit_callback(heap, DoubleTheLimit, &calls);
  Cell** list = TENURE_PUSH_LOCAL(m, Cell*, MakeCells(m, 140000));
  CHECK(AreCells(*list, 140000) && calls > 0 &&
        tenure_heap_limit(heap) == (size_t)4 << (20 + calls));
  CHECK(!tenure_set_limit(heap, 2 << 20, &error) && Refused("in use"));
  TENURE_POP_LOCAL(m, list);

  tenure_set_limit_callback(heap, NULL, NULL);
  CHECK(LiveBytes(m) == 0 && tenure_set_limit(heap, 2 << 20, &error));
  CHECK(MakeCells(m, 140000) == NULL);
}

static void StatsAndSpacesFollowTheObjects(tenure_mutator* m) {
  Cell** list = TENURE_PUSH_LOCAL(m, Cell*, MakeCells(m, 10));
  CHECK(tenure_space_of(heap, &list) == TENURE_SPACE_OUTSIDE);
  CHECK(tenure_space_of(heap, *list) ==
        (HasOption("marksweep") ? TENURE_SPACE_OLD : TENURE_SPACE_YOUNG));
  Age(m);
  CHECK(tenure_space_of(heap, *list) ==
        (HasOption("semispace") ? TENURE_SPACE_YOUNG : TENURE_SPACE_OLD));
  const tenure_stats stats = tenure_heap_stats(heap);
  CHECK(stats.allocated_bytes == 320 && stats.live_bytes == 320 && stats.major_collections > 0);
  CHECK((stats.minor_collections > 0) == HasOption("generational"));
  CHECK(stats.committed_bytes > 0 && stats.committed_bytes <= stats.peak_committed_bytes);
  TENURE_POP_LOCAL(m, list);
}

static void CheckFinding(const tenure_finding* finding, void* context) {
  CHECK(finding->kind == TENURE_FINDING_NOT_AN_OBJECT && strstr(finding->message, "next") != NULL);
  CHECK(strcmp(finding->holder, "Cell") == 0 && strcmp(finding->field, "next") == 0);
  ++*(int*)context;
}

static void TheVerifierNamesAFault(tenure_mutator* m) {
  Cell* cell = MakeCell(m, 0, NULL);
  Cell** local = TENURE_PUSH_LOCAL(m, Cell*, cell);
  cell->next = (Cell*)&cell->value;
  int calls = 0;
  CHECK(tenure_verify(heap, CheckFinding, &calls) == 1 && calls == 1);
  cell->next = NULL;
  TENURE_POP_LOCAL(m, local);
}

static void ACycleAdvancesInIdleTime(tenure_mutator* m) {
  Cell** list = TENURE_PUSH_LOCAL(m, Cell*, MakeCells(m, 5000));
  const uint64_t live_bytes = LiveBytes(m);
  const uint64_t majors = tenure_heap_stats(heap).major_collections;
  CHECK(!tenure_collect_for(m, 0) && MakeCells(m, 10) != NULL);
  CHECK(tenure_collect(m, TENURE_COLLECT_INCREMENTAL));
  const bool has_steps = !HasOption("semispace");
  CHECK(tenure_collect_for(m, 0) == has_steps);
  CHECK(tenure_heap_stats(heap).major_collections == majors + !has_steps);
  CHECK(!tenure_collect_for(m, INT64_MAX));
  const tenure_stats stats = tenure_heap_stats(heap);
  CHECK(stats.major_collections == majors + 1 && stats.live_bytes == live_bytes);
  CHECK((stats.incremental_steps >= 2) == has_steps && AreCells(*list, 5000));
  TENURE_POP_LOCAL(m, list);
}

static atomic_bool has_collected;

// Returns a handle through `result`.
static void* BuildAndCollect(void* result) {
  tenure_mutator* m = tenure_attach(heap, NULL);
  CHECK(m != NULL && m != tenure_heap_mutator(heap));
  *(tenure_handle*)result = tenure_handle_new(m, tenure_pointer(MakeCells(m, 5)));
  CHECK(tenure_collect(m, TENURE_COLLECT_MAJOR));
  has_collected = true;
  tenure_detach(m);
  return NULL;
}

static void AnotherThreadCollectsWhileThisOnePollsOrBlocks(tenure_mutator* m) {
  for (int polls = 0; polls <= 1; ++polls) {
    Cell** list = TENURE_PUSH_LOCAL(m, Cell*, MakeCells(m, 3));
    tenure_handle theirs;
    pthread_t thread;
    has_collected = false;
    CHECK(pthread_create(&thread, NULL, BuildAndCollect, &theirs) == 0);
    for (; polls && !has_collected; sched_yield()) tenure_safepoint(m);
    tenure_blocking_begin(m);
    CHECK(pthread_join(thread, NULL) == 0);
    tenure_blocking_end(m);
    CHECK(AreCells(*list, 3) && AreCells(tenure_handle_get(m, theirs).pointer, 5));
    TENURE_POP_LOCAL(m, list);
  }
  tenure_detach(NULL);
}

const Test kTests[] = {TEST(BadSetUpIsRefusedWithAMessage),
                       LONG_TEST(TheHostDecidesTheDefaultMode),
                       LONG_TEST(TheEnvironmentIsReadOnlyOnRequest),
                       TEST(BadTypesAreRefusedWithAMessage),
                       TEST(StructsOfOtherVersionsAreUnderstood),
                       LONG_TEST(AFullHeapGivesNullAndStaysUsable),
                       LONG_TEST(TheLimitCallbackCanRaiseTheLimit),
                       TEST(StatsAndSpacesFollowTheObjects),
                       TEST(TheVerifierNamesAFault),
                       LONG_TEST(ACycleAdvancesInIdleTime),
                       TEST(AnotherThreadCollectsWhileThisOnePollsOrBlocks),
                       {0}};
