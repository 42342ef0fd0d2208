// Fixtures and assertions that the tests share.
#ifndef TESTS_SUPPORT_SUPPORT_H_
#define TESTS_SUPPORT_SUPPORT_H_

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "gtest/gtest.h"  // IWYU pragma: export
#include "heap/create.h"
#include "tenure/heap.h"          // IWYU pragma: export
#include "tests/support/types.h"  // IWYU pragma: export

namespace tenure::test {

using ::testing::AssertionResult;
using Phrases = std::initializer_list<std::string_view>;

// Stops the test program, for set-up that the rest of a test cannot do without.
void Require(const absl::Status& status);

// Why a heap cannot be created with these options, or OK.
absl::Status CreationStatus(const std::string& options, const Host& host = {});

// A heap that knows the types of types.h.
std::unique_ptr<Heap> NewHeap(const std::string& options, const Host& host = LowBitHost(),
                              const internal::Environment& environment = {});

// Its heap outlives the roots in a test's body.
class HeapTest : public ::testing::Test {
 protected:
  // Replaces the heap.
  Mutator& Start(const std::string& options = "", const Host& host = LowBitHost(),
                 const internal::Environment& environment = {});
  void DestroyHeap() { heap_.reset(); }
  Heap& heap() { return *heap_; }
  Stats stats() const { return heap_->stats(); }
  uint64_t collections() const { return stats().minor_collections + stats().major_collections; }

  // What one collection adds to a counter.
  uint64_t Cost(Collection collection, uint64_t Stats::*counter);

  Type Register(const TypeSpec& spec);

 private:
  virtual std::string BaseOptions() const { return ""; }

  std::unique_ptr<Heap> heap_;
};

// Starts each heap in the mode that is the test's parameter.
class ModeTest : public HeapTest, public ::testing::WithParamInterface<Mode> {
 protected:
  static bool generational() { return GetParam() == Mode::kGenerational; }
  static bool semispace() { return GetParam() == Mode::kSemispace; }
  static bool moves() { return GetParam() != Mode::kMarkSweep; }

 private:
  std::string BaseOptions() const override { return std::string("mode=") + ModeName(GetParam()); }
};

std::string ModeTestName(const ::testing::TestParamInfo<Mode>& info);

#define TENURE_TEST_IN_MODES(suite, ...) \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::Values(__VA_ARGS__), ::tenure::test::ModeTestName)
#define TENURE_TEST_IN_EVERY_MODE(suite) \
  TENURE_TEST_IN_MODES(suite, Mode::kGenerational, Mode::kSemispace, Mode::kMarkSweep)

Node* NewNode(Mutator& m, int64_t value, Node* next = nullptr);

// A list counts down to 0. Adds up to `count` nodes at its head, and returns how many fitted.
size_t GrowList(Mutator& m, Local<Node*>& list, size_t count = SIZE_MAX);
Node* NewList(Mutator& m, size_t length);
AssertionResult IsList(const Node* list, size_t length);

// Keeps the head and then every `stride`th node.
void ThinList(Mutator& m, Node* list, size_t stride);
AssertionResult IsThinnedList(const Node* list, size_t original_length, size_t stride);
// Leaves `count` Anchors in the array, with a hole after each that fits one more.
Words* NewAnchorsAndHoles(Mutator& m, size_t count);

// Allocates garbage nodes. False if one did not fit.
bool Churn(Mutator& m, size_t bytes);

// Runs without a safepoint until another mutator is waiting for this one to stop.
void StallUntilAskedToStop(Mutator& m);

// A Bytes whose contents follow from its length.
Bytes* NewPattern(Mutator& m, size_t length);
AssertionResult IsPattern(const Bytes* bytes, size_t length);

// In `generational`, that the node holding `value` has been followed all the way to old space. A
// stale pointer into the nursery often still reads the right value, so that alone proves little.
AssertionResult IsPromoted(const Heap& heap, const Node* node, int64_t value);

// That the verifier finds nothing, and the heap has never been above its limit.
AssertionResult IsSound(const Heap& heap);

AssertionResult Mentions(std::string_view text, Phrases phrases);
AssertionResult IsRefusal(const absl::Status& status, Phrases phrases);

// Forks, for code that dies or changes the process. A failed expectation makes the child exit 1.
struct Outcome {
  int wait_status;
  std::string error_output;
};
Outcome RunInChild(absl::FunctionRef<void()> body);
AssertionResult Succeeded(const Outcome& outcome);
// That Tenure stopped the child, with a message that has each phrase.
AssertionResult Stopped(const Outcome& outcome, Phrases phrases);

// As under qemu, which cannot follow a child that starts threads.
inline bool IsEmulated() { return std::getenv("TENURE_EMULATOR") != nullptr; }

std::string ReadFile(const std::string& path);

#define EXPECT_STOPS(statement, ...) \
  EXPECT_TRUE(Stopped(RunInChild([&] { statement; }), {__VA_ARGS__}))

}  // namespace tenure::test

#endif  // TESTS_SUPPORT_SUPPORT_H_
