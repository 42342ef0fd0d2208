// Does what a JIT would, from the published description alone.
#include "tests/c_api/harness.h"

static const tenure_fast_paths* paths;
static struct Counts { int inline_allocations, inline_cards, slow_stores, slow_pushes; } counts;

static uint64_t Load(const void* base, int64_t offset) {
  uint64_t word;
  memcpy(&word, (const char*)base + offset, sizeof(word));
  return word;
}

static void Write(void* base, int64_t offset, uint64_t word) {
  memcpy((char*)base + offset, &word, sizeof(word));
}

// For a type whose fields are all the `fixed` bytes, and whose elements are bytes.
static void* Allocate(tenure_mutator* m, tenure_type_id id, const void* fields, size_t fixed,
                      size_t length) {
  const uint64_t payload = fixed + length;
  const uint64_t padding = -payload % paths->object_alignment;
  const uint64_t bytes = paths->header_bytes + payload + padding;
  const uint64_t top = Load(m, paths->top_offset);
  if (payload > paths->max_inline_payload_bytes || top + bytes > Load(m, paths->limit_offset)) {
    return paths->allocate_slow(m, id, length, fields);
  }
  Write((void*)top, 0,
        paths->header_tag | bytes | padding << paths->header_padding_shift |
            (uint64_t)id << paths->header_type_shift);
  Write(m, paths->top_offset, top + bytes);
  char* object = (char*)top + paths->header_bytes;
  __builtin_prefetch(object + paths->prefetch_bytes, 1);
  if (fields != NULL) memcpy(object, fields, fixed);
  memset(object + fixed, 0, length);
  ++counts.inline_allocations;
  return object;
}

static void Store(tenure_mutator* m, void* slot, uint64_t word, tenure_slot_kind kind) {
  const uint64_t offset = (uint64_t)slot - Load(m, paths->covered_begin_offset);
  if ((uint64_t)slot < Load(m, paths->covered_end_offset) &&
      (word & Load(m, paths->value_mask_offset)) == Load(m, paths->value_pattern_offset) &&
      (uint64_t)slot >= Load(m, paths->covered_begin_offset)) {
    if (Load(m, paths->cards_offsets[0]) == 0) {
      ++counts.slow_stores;
      paths->store_slow(m, slot, word, kind, slot);
      return;
    }
    for (uint32_t level = 0; level < paths->card_levels; ++level) {
      ((char*)Load(m, paths->cards_offsets[level]))[offset >> paths->card_shifts[level]] = 1;
    }
    ++counts.inline_cards;
  }
  Write(slot, 0, word);
}

static void* Push(tenure_mutator* m, uint64_t word, tenure_slot_kind kind) {
  const uint64_t top = Load(m, paths->local_top_offsets[kind]);
  Write((void*)top, 0, word);
  Write(m, paths->local_top_offsets[kind], top + 8);
  if (top + 8 > Load(m, paths->local_limit_offsets[kind])) {
    ++counts.slow_pushes;
    paths->push_slow(m, kind);
  }
  return (void*)top;
}

static void Pop(tenure_mutator* m, tenure_slot_kind kind) {
  Write(m, paths->local_top_offsets[kind], Load(m, paths->local_top_offsets[kind]) - 8);
}

static Cell* NewList(tenure_mutator* m, int length) {
  Cell* list = NULL;
  for (int i = 0; i < length; ++i) {
    list = Allocate(m, kCellId, &(Cell){list, kImmediate, i}, sizeof(Cell), 0);
  }
  return list;
}

static void Start(void) {
  CHECK(tenure_get_fast_paths(0) == NULL &&
        tenure_get_fast_paths(TENURE_FAST_PATHS_VERSION + 1) == NULL);
  paths = tenure_get_fast_paths(TENURE_FAST_PATHS_VERSION);
  CHECK(paths->struct_bytes == sizeof(*paths));
  counts = (struct Counts){0};
}

static void AllocatesAndStoresThroughCollections(tenure_mutator* m) {
  Start();
  Cell** pointer = Push(m, (uint64_t)NewList(m, 1), TENURE_POINTER);
  uint64_t* tagged = Push(m, Box(NewList(m, 1)), TENURE_TAGGED);
  Age(m);
  // The holders take turns, since they may share a card.
  for (int round = 0; round < 4; ++round) {
    const Cell* young = NewList(m, round + 2);
    if (round % 2 == 0) Store(m, &(*pointer)->next, (uint64_t)young, TENURE_POINTER);
    if (round % 2 == 1) Store(m, &Unbox(*tagged)->boxed, Box(young), TENURE_TAGGED);
    CHECK(tenure_verify(heap, NULL, NULL) == 0);
    for (const uint64_t end = Collections() + 3; Collections() < end;) {
      for (int i = 0; i < (HasOption("stress") ? 1 : 10); ++i)
        CHECK(AreCells(NewList(m, 100), 100));
    }
    CHECK(AreCells(round % 2 == 0 ? (*pointer)->next : Unbox(Unbox(*tagged)->boxed), round + 2));
  }
  Pop(m, TENURE_TAGGED);
  Pop(m, TENURE_POINTER);
  CHECK(LiveBytes(m) == 0);

  const bool checks = HasOption("check=1");
  CHECK((counts.inline_allocations > 0) == !checks);
  CHECK(counts.inline_cards == (!checks && HasOption("generational") ? 4 : 0));
  CHECK(counts.slow_stores == (checks ? 4 : 0) && counts.slow_pushes == (checks ? 2 : 0));
}

static void HeadersReadAsDescribed(tenure_mutator* m) {
  Start();
  Register(&(tenure_type_spec){.id = 0xABCD, .name = "Bytes", .element_bytes = 1});
  const size_t most = paths->max_inline_payload_bytes;
  const size_t lengths[] = {3, 0, 5, 8, most, most + 1};
  for (int i = 0; i < 6; ++i) {
    void** object = Push(m, (uint64_t)Allocate(m, 0xABCD, NULL, 0, lengths[i]), TENURE_POINTER);
    tenure_set_user_bits(*object, 9);
    const uint32_t hash = tenure_identity_hash(m, *object);
    Churn(m);
    const int64_t word = paths->header_bytes;
    const uint64_t header = Load(*object, -word);
    CHECK((uint16_t)(header >> paths->header_type_shift) == 0xABCD);
    CHECK((header & paths->header_user_mask) >> paths->header_user_shift == 9);
    CHECK(header >> paths->header_hash_shift == hash &&
          tenure_payload_bytes(*object) == lengths[i]);
    CHECK(((header & paths->header_size_mask) == 0) == (lengths[i] > most));
    CHECK(lengths[i] <= most || Load(*object, -2 * word) == lengths[i]);
    Pop(m, TENURE_POINTER);
  }
}

const Test kTests[] = {
    TEST(AllocatesAndStoresThroughCollections), TEST(HeadersReadAsDescribed), {0}};
