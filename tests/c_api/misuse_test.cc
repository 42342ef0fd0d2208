// Misuse of the C API that compiles stops the program, with a message.
#include "tenure/tenure.h"
#include "tests/c_api/cell.h"
#include "tests/support/support.h"

namespace tenure::test {
namespace {

class CMisuseTest : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(tenure_register(heap_, &kCellType, nullptr), kCellId); }
  ~CMisuseTest() override { tenure_heap_destroy(heap_); }

  ::Cell* Stale() {
    ::Cell* cell = MakeCells(m_, 1);
    tenure_collect(m_, TENURE_COLLECT_MINOR);
    return cell;
  }

  tenure_heap* heap_ = tenure_heap_create("check=1,heap_limit=4M", &kCellHost, nullptr);
  tenure_mutator* m_ = tenure_heap_mutator(heap_);
};

TEST_F(CMisuseTest, StaleReferenceIsCaughtWhereItIsUsed) {
  ::Cell** holder = TENURE_PUSH_LOCAL(m_, ::Cell*, MakeCells(m_, 1));
  ::Cell* stale = Stale();
  EXPECT_STOPS(TENURE_STORE(m_, (*holder)->next, stale), "being stored");
  EXPECT_STOPS(TENURE_STORE(m_, (*holder)->boxed, Box(stale)), "being stored");
  EXPECT_STOPS(TENURE_STORE(m_, stale->next, nullptr), "holder");
  EXPECT_STOPS(TENURE_STORE_IN(m_, stale, (*holder)->next, nullptr), "holder");
  EXPECT_STOPS(tenure_copy(m_, TENURE_SLOT((*holder)->next), TENURE_SLOT(stale), 1),
               "being stored");
  EXPECT_STOPS(holder = TENURE_PUSH_LOCAL(m_, ::Cell*, stale), "being rooted");
  EXPECT_STOPS(MakeCell(m_, 0, stale), "'next' of Cell");
}

TEST_F(CMisuseTest, BlockingAndDetaching) {
  EXPECT_STOPS(tenure_blocking_end(m_), "out of order");
  EXPECT_STOPS(tenure_detach(m_), "first mutator was detached");
  tenure_blocking_begin(m_);
  EXPECT_STOPS(MakeCells(m_, 1), "inside a BlockingScope");
  tenure_blocking_end(m_);
}

TEST_F(CMisuseTest, ClosingOutOfOrder) {
  ::Cell** outer = TENURE_PUSH_LOCAL(m_, ::Cell*, nullptr);
  ::Cell** inner = TENURE_PUSH_LOCAL(m_, ::Cell*, nullptr);
  EXPECT_STOPS(TENURE_POP_LOCAL(m_, outer), "out of order", "tenure_root_mark_restore");
  const tenure_root_mark mark = tenure_root_mark_take(m_);
  TENURE_POP_LOCAL(m_, inner);
  EXPECT_STOPS(tenure_root_mark_restore(m_, mark), "out of order");
  const tenure_no_collect_scope scope = tenure_no_collect_begin(m_);
  tenure_no_collect_end(m_, scope);
  EXPECT_STOPS(tenure_no_collect_end(m_, scope), "out of order");
}

TEST_F(CMisuseTest, WrongKindOrSize) {
  ::Cell* cell = MakeCells(m_, 1);
  const tenure_handle handle = tenure_handle_new(m_, tenure_pointer(cell));
  EXPECT_STOPS(tenure_handle_set(m_, handle, tenure_tagged(1)),
               "tenure_handle_set needs a pointer");
  EXPECT_STOPS(tenure_handle_set(m_, {}, tenure_tagged(1)), "empty");
  EXPECT_STOPS(tenure_fill(m_, TENURE_SLOT(cell->boxed), 1, tenure_pointer(cell)),
               "needs a tagged");
  EXPECT_STOPS(tenure_copy(m_, TENURE_SLOT(cell->next), TENURE_SLOT(cell->boxed), 1),
               "tenure_copy");
  EXPECT_STOPS(tenure_copy_records(m_, cell, cell, 2, 12), "multiple of 8");
  EXPECT_STOPS(tenure_root_range_new(m_, "", TENURE_SLOT(cell), TENURE_SLOT(cell->boxed)), "top");
}

TEST_F(CMisuseTest, WrongType) {
  tenure_type_spec type = kCellType;
  const void* object = nullptr;
  EXPECT_STOPS(object = tenure_new(m_, &type, 0, &type, 8), "24 fixed bytes", "gives 8");
  EXPECT_STOPS(object = tenure_allocate(m_, &type, 1), "length 1");
  const tenure_value null = tenure_pointer(nullptr);
  EXPECT_STOPS(object = tenure_weak_ref_new(m_, &type, null, null), "tenure_weak_ref_new");
  EXPECT_STOPS(object = tenure_ephemeron_new(m_, &type, null, null, null, null),
               "tenure_ephemeron_new");
  type.element_bytes = 8;
  EXPECT_STOPS(object = tenure_allocate(m_, &type, 0), "differs from 'Cell'");
  type.id = 5;
  EXPECT_STOPS(object = tenure_allocate(m_, &type, 0), "not registered");
  type.id = TENURE_ANY_TYPE_ID;
  EXPECT_STOPS(object = tenure_allocate(m_, &type, 0), "has no id");
}

}  // namespace
}  // namespace tenure::test
