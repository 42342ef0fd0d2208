// Allocation, headers and stores.
#include "tests/c_api/harness.h"

// Its padding reaches past the start of its array.
typedef struct Text {
  Cell* owner;
  char initial;
  char rest[];
} Text;
static const tenure_field_spec kOwner = TENURE_FIELD(Text, owner);
static const tenure_type_spec kTextType = {.id = 1,
                                           .name = "Text",
                                           .fixed_bytes = offsetof(Text, rest),
                                           .fields = &kOwner,
                                           .field_count = 1,
                                           .element_bytes = 1};
TENURE_DEFINE_NEW_ARRAY(NewText, Text, &kTextType)

// An array of records that are laid out as Cells.
static tenure_type_spec RegisterRecords(void) {
  tenure_type_spec type = {.name = "Records",
                           .element_bytes = sizeof(Cell),
                           .element_fields = kCellType.fields,
                           .element_field_count = 2};
  type.id = tenure_register(heap, &type, NULL);
  CHECK(type.id == 65535);
  return type;
}

static void FieldsSurviveAnAllocationThatCollects(tenure_mutator* m) {
  while (Collections() < 3) CHECK(AreCells(MakeCells(m, 50), 50));

  const Cell fields = {NULL, Box(MakeCells(m, 3)), 9};
  const Cell* cell = tenure_new(m, &kCellType, 0, &fields, sizeof(fields));
  CHECK(cell->value == 9 && AreCells(Unbox(cell->boxed), 3));
}

static void ArraysOfEverySizeStartZeroAndKeepTheirLength(tenure_mutator* m) {
  Register(&kTextType);
  const size_t lengths[] = {0, 1, 6, 7, 8, 100, 8166, 8167, 8168, 20000};
  for (size_t i = 0; i < 2 * sizeof(lengths) / sizeof(*lengths); ++i) {
    const size_t length = lengths[i / 2];
    Text** text = TENURE_PUSH_LOCAL(m, Text*, NewText(m, length, &(Text){MakeCells(m, 2), 'a'}));
    for (size_t j = 0; j < length; ++j) CHECK((*text)->rest[j] == 0);
    memset((*text)->rest, 0xFF, length);
    Churn(m);
    CHECK(tenure_type_of(*text) == 1 && tenure_length(*text, &kTextType) == length);
    CHECK(tenure_payload_bytes(*text) == 9 + length);
    CHECK((tenure_space_of(heap, *text) == TENURE_SPACE_LARGE) == (length > 8167));
    CHECK((*text)->initial == 'a' && AreCells((*text)->owner, 2));
    TENURE_POP_LOCAL(m, text);
  }
  CHECK(tenure_length(MakeCell(m, 0, NULL), &kCellType) == 0);
}

static void AllocateZeroesReusedMemoryAndRefusesOverflow(tenure_mutator* m) {
  const tenure_type_spec records = RegisterRecords();
  for (int round = 0; round < 6; ++round) {
    CHECK(MakeCells(m, 10) != NULL);
    Churn(m);
    const Cell* cells = tenure_allocate(m, &records, 5);
    CHECK(memcmp(cells, (Cell[5]){{0}}, 5 * sizeof(Cell)) == 0);
  }
  CHECK(tenure_allocate(m, &records, SIZE_MAX / sizeof(Cell) + 1) == NULL);
  CHECK(tenure_allocate(m, &records, SIZE_MAX) == NULL);
}

// Too big for the stack space that the slow path starts with.
typedef struct Fixed {
  int64_t numbers[99];
  Cell* cell;
} Fixed;
static const tenure_field_spec kCell = TENURE_FIELD(Fixed, cell);
static const tenure_type_spec kFixedType = {.id = 1,
                                            .name = "Fixed",
                                            .fixed_bytes = sizeof(Fixed),
                                            .fields = &kCell,
                                            .field_count = 1,
                                            .non_moving = true,
                                            .alignment = 16};
TENURE_DEFINE_NEW(NewFixed, Fixed, &kFixedType)

static void ANonMovingTypeStaysPutAndAligned(tenure_mutator* m) {
  Register(&kFixedType);
  for (int i = 0; i < 4; ++i) {
    Fixed* fixed = NewFixed(m, (Fixed){.numbers[98] = i, .cell = MakeCells(m, i)});
    Fixed** local = TENURE_PUSH_LOCAL(m, Fixed*, fixed);
    Churn(m);
    CHECK(*local == fixed && (uintptr_t)fixed % 16 == 0);
    CHECK(fixed->numbers[98] == i && AreCells(fixed->cell, i));
    TENURE_POP_LOCAL(m, local);
  }
}

static void UserBitsAndHashesMoveWithTheObject(tenure_mutator* m) {
  Cell** cell = TENURE_PUSH_LOCAL(m, Cell*, MakeCells(m, 2));
  CHECK(tenure_user_bits(*cell) == 0);
  const uint32_t hash = tenure_identity_hash(m, *cell);
  CHECK(hash != 0 && hash != tenure_identity_hash(m, (*cell)->next));
  tenure_set_user_bits(*cell, 0xF);
  tenure_set_user_bits(*cell, 0xF5);
  Age(m);
  CHECK(tenure_user_bits(*cell) == 5 && tenure_identity_hash(m, *cell) == hash);
  CHECK(AreCells(*cell, 2));
  TENURE_POP_LOCAL(m, cell);
}

// One store at a time, since a neighbour's card would hide a missed barrier.
static void EveryStoreKeepsAYoungObjectInAnOldOne(tenure_mutator* m) {
  const tenure_type_spec records = RegisterRecords();
  Cell** old = TENURE_PUSH_LOCAL(m, Cell*, tenure_allocate(m, &records, 20));
  for (int way = 0; way < 12; ++way) {
    Age(m);
    Cell* young = MakeCells(m, way + 1);
    const Cell from = {young, Box(young), 0};
    Cell* to = *old + way;
    const bool is_tagged = way % 2 == 1;
    const tenure_slot slot = is_tagged ? TENURE_SLOT(to->boxed) : TENURE_SLOT(to->next);
    if (way == 0) TENURE_STORE(m, to->next, young);
    if (way == 1) TENURE_STORE(m, to->boxed, Box(young));
    if (way == 2) to->next = young;
    if (way == 3) to->boxed = Box(young);
    if (way / 2 == 1) tenure_barrier(m, slot);
    if (way / 2 == 2)
      tenure_copy(m, slot, is_tagged ? TENURE_SLOT(from.boxed) : TENURE_SLOT(from.next), 1);
    if (way / 2 == 3)
      tenure_fill(m, slot, 1, is_tagged ? tenure_tagged(Box(young)) : tenure_pointer(young));
    if (way / 2 == 4) tenure_copy_records(m, to, &from, 1, sizeof(Cell));
    if (way == 10) TENURE_STORE(m, (*old)[way].next, MakeCells(m, way + 1));
    if (way == 11) TENURE_STORE(m, (*old)[way].boxed, Box(MakeCells(m, way + 1)));
    Churn(m);
    CHECK(AreCells(is_tagged ? Unbox((*old)[way].boxed) : (*old)[way].next, way + 1));
  }
  TENURE_POP_LOCAL(m, old);
}

static void BulkStoresCoverTheirWholeRange(tenure_mutator* m) {
  const tenure_type_spec array = {.id = 1,
                                  .name = "Array",
                                  .element_bytes = 8,
                                  .element_fields = &(tenure_field_spec){.kind = TENURE_POINTER},
                                  .element_field_count = 1};
  Register(&array);
  Cell*** slots = TENURE_PUSH_LOCAL(m, Cell**, tenure_allocate(m, &array, 100));
  Age(m);
  const Cell* young = MakeCells(m, 1);
  tenure_fill(m, TENURE_SLOT((*slots)[10]), 30, tenure_pointer(young));
  tenure_copy(m, TENURE_SLOT((*slots)[20]), TENURE_SLOT((*slots)[5]), 40);
  tenure_copy_records(m, *slots + 70, *slots + 10, 5, 16);
  Churn(m);
  for (int i = 0; i < 100; ++i) {
    CHECK(AreCells((*slots)[i], (i >= 10 && i < 20) || (i >= 25 && i < 55) || (i >= 70 && i < 80)));
  }
  TENURE_POP_LOCAL(m, slots);
}

static void TraceBuffer(void* object, tenure_tracer* tracer, void* context) {
  (void)object;
  Cell* buffer = context;
  tenure_visit(tracer, TENURE_SLOT(buffer->next), "next");
  tenure_visit(tracer, TENURE_SLOT(buffer->boxed), NULL);
}

static void StoresInANativeBufferNameItsOwner(tenure_mutator* m) {
  static Cell buffer;
  buffer = (Cell){0};
  const tenure_type_spec type = {
      .id = 1, .name = "Owner", .trace = TraceBuffer, .trace_context = &buffer};
  Register(&type);
  void** owner = TENURE_PUSH_LOCAL(m, void*, tenure_allocate(m, &type, 0));
  for (int way = 0; way < 3; ++way) {
    Age(m);
    if (way == 0) TENURE_STORE_IN(m, *owner, buffer.next, MakeCells(m, 1));
    if (way == 1) TENURE_STORE_IN(m, *owner, buffer.boxed, Box(MakeCells(m, 2)));
    if (way == 2) {
      buffer.next = MakeCells(m, 3);
      tenure_retrace(m, *owner);
    }
    Churn(m);
    CHECK(AreCells(way == 1 ? Unbox(buffer.boxed) : buffer.next, way + 1));
  }
  TENURE_POP_LOCAL(m, owner);
}

// The library writes a `void*`, and this reads a `Cell*`, under strict aliasing.
__attribute__((noinline)) static Cell* StoreBetween(tenure_mutator* m, Cell* a, Cell* b) {
  a->next = NULL;
  TENURE_STORE(m, b->next, b);
  return a->next;
}

static void AStoreIsSeenAndEvaluatesItsArgumentsOnce(tenure_mutator* m) {
  Cell* cell = MakeCell(m, 0, NULL);
  Cell* volatile same = cell;
  CHECK(StoreBetween(m, cell, same) == cell);
  int slots = 0, values = 0;
  TENURE_STORE(m, cell[slots++].boxed, kImmediate + 8 * ++values);
  CHECK(slots == 1 && values == 1 && cell->boxed == kImmediate + 8);
}

const Test kTests[] = {TEST(FieldsSurviveAnAllocationThatCollects),
                       TEST(ArraysOfEverySizeStartZeroAndKeepTheirLength),
                       TEST(AllocateZeroesReusedMemoryAndRefusesOverflow),
                       TEST(ANonMovingTypeStaysPutAndAligned),
                       TEST(UserBitsAndHashesMoveWithTheObject),
                       TEST(EveryStoreKeepsAYoungObjectInAnOldOne),
                       TEST(BulkStoresCoverTheirWholeRange),
                       TEST(StoresInANativeBufferNameItsOwner),
                       TEST(AStoreIsSeenAndEvaluatesItsArgumentsOnce),
                       {0}};
