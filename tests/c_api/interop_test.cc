// C and C++ code in one heap.
#include "tenure/c/interop.h"

#include <memory>

#include "tests/c_api/cell.h"
#include "tests/support/support.h"

namespace tenure::test {
namespace {

class InteropTest : public ModeTest {
 protected:
  Mutator& StartWithCells(const char* options) {
    Mutator& m = Start(options, {.reference_tags = {{7, kCellTag}}});
    EXPECT_EQ(tenure_register(ToC(heap()), &kCellType, nullptr), kCellId);
    return m;
  }
};

struct Holder {
  static constexpr TypeId kTypeId = 200;
  static auto Describe() { return Layout<Holder>("Holder").Field("listed", &Holder::listed); }
  void Trace(Tracer& tracer) { tenure_visit(ToC(tracer), TENURE_SLOT(traced), "traced"); }
  Field<::Cell*> listed;
  ::Cell* traced;
};

TEST_P(InteropTest, ObjectsAndLocalsOfBothLanguagesMix) {
  for (const char* options : {"nursery=4K", "stress=1,check=1"}) {
    Mutator& m = StartWithCells(options);
    tenure_mutator* c = ToC(m);
    Require(heap().Register<Holder>());
    const Local holder(m, m.New<Holder>(MakeCells(c, 3)));
    for (int i = 0; i < 200; ++i) {
      Node** node = TENURE_PUSH_LOCAL(c, Node*, NewList(m, 2));
      {
        const Local cell(m, MakeCells(c, 4));
        TENURE_STORE_IN(c, holder.get(), holder->traced, MakeCell(c, 4, cell));
      }
      ASSERT_TRUE(Churn(m, 100));
      ASSERT_TRUE(IsList(*node, 2));
      ASSERT_TRUE(AreCells(holder->listed, 3) && AreCells(holder->traced, 5));
      TENURE_POP_LOCAL(c, node);
    }
    EXPECT_EQ(tenure_type_of(holder), TypeOf(holder));
    EXPECT_EQ(tenure_identity_hash(c, holder), m.IdentityHash(holder));
    EXPECT_TRUE(IsSound(heap()));
  }
}

// The optimiser sees both inline paths here, and must know that they share one bump pointer.
TEST_P(InteropTest, InlinePathsOfBothLanguagesShareTheirState) {
  Mutator& m = StartWithCells("");
  Require(heap().Register<Holder>());
  const tenure_type_spec type = kCellType;
  const NoCollectScope scope(m);
  for (int i = 0; i < 10; ++i) {
    void* first = m.New<Holder>();
    void* second = tenure_allocate(ToC(m), &type, 0);
    void* third = m.New<Holder>();
    ASSERT_EQ(static_cast<char*>(second) - static_cast<char*>(first), 8 + sizeof(Holder));
    ASSERT_EQ(static_cast<char*>(third) - static_cast<char*>(second), 8 + sizeof(::Cell));
  }
}

TEST_P(InteropTest, HandlesAndWeakObjectsCrossOver) {
  Mutator& m = StartWithCells("");
  using Weak = WeakRef<200, ::Cell*>;
  Require(heap().Register<Weak>());
  const Handle made_in_cpp(m, MakeCells(ToC(m), 2));
  const tenure_handle made_in_c =
      tenure_handle_new(ToC(m), tenure_pointer(m.New<Weak>(made_in_cpp.Get(m))));
  m.Collect();
  Weak* weak = FromC<Weak*>(made_in_c).Get(m);
  EXPECT_TRUE(AreCells(weak->Get(m), 2));
  EXPECT_EQ(tenure_weak_ref_get(ToC(m), reinterpret_cast<tenure_weak_ref*>(weak)).pointer,
            tenure_handle_get(ToC(m), ToC(made_in_cpp)).pointer);
}

TEST_P(InteropTest, CallbackArgumentsCrossOver) {
  Mutator& m = StartWithCells("");
  ::Cell* strong = MakeCells(ToC(m), 2);
  ::Cell* told = strong;
  tenure_add_root_callback(
      ToC(heap()), nullptr,
      [](tenure_tracer* tracer, void* slot) { FromC(tracer).Visit(*static_cast<::Cell**>(slot)); },
      &strong);
  heap().AddAfterTraceCallback(
      [](const Liveness& liveness, void* slot) {
        tenure_liveness_update(ToC(liveness), TENURE_SLOT(*static_cast<::Cell**>(slot)));
      },
      &told);
  m.Collect();
  EXPECT_TRUE(AreCells(strong, 2));
  EXPECT_EQ(told, strong);
}

TENURE_TEST_IN_EVERY_MODE(InteropTest);

TEST(InteropOwnershipTest, EitherLanguageDestroysTheOthersHeap) {
  int finalized = 0;
  const auto watch = [&](Heap& heap) {
    ASSERT_TRUE(heap.Register<Holder>().ok());
    heap.mutator().AddFinalizer(
        heap.mutator().New<Holder>(),
        [](Mutator&, void*, void* count) { ++*static_cast<int*>(count); }, &finalized);
  };
  std::unique_ptr<Heap> heap(&FromC(tenure_heap_create(nullptr, nullptr, nullptr)));
  EXPECT_EQ(&FromC(tenure_heap_mutator(ToC(*heap))), &heap->mutator());
  watch(*heap);
  heap = NewHeap("");
  EXPECT_EQ(finalized, 1);
  watch(*heap);
  tenure_heap_destroy(ToC(*heap.release()));
  EXPECT_EQ(finalized, 2);
}

}  // namespace
}  // namespace tenure::test
