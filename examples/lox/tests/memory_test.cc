// How the VM uses the heap: what it lets die, what a minor collection sees, and running out.
#include <cstddef>
#include <string>

#include "examples/lox/tests/run_lox.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tenure/heap.h"

namespace lox {
namespace {

using testing::IsEmpty;
using testing::StartsWith;

class MemoryTest : public testing::TestWithParam<const char*> {
 protected:
  static std::string With(const std::string& options) {
    return std::string("mode=") + GetParam() + "," + options;
  }
};

INSTANTIATE_TEST_SUITE_P(Lox, MemoryTest, testing::ValuesIn(kModes),
                         [](const auto& info) { return info.param; });

TEST_P(MemoryTest, InternedStringsDie) {
  TestVm vm(With("heap_limit=4M"));
  const size_t before = vm.runtime().strings().size();
  EXPECT_EQ(vm.Print("for (var i = 0; i < 200000; i = i + 1) str(i); gc();"), "");
  EXPECT_EQ(vm.runtime().strings().size(), before);
}

TEST_P(MemoryTest, WeakMapLevelsOff) {
  TestVm vm(With("heap_limit=4M"));  // The entries alone come to 16 MB.
  EXPECT_EQ(vm.Print("var map = WeakMap(); weakMapSet(map, map, 1);"
                     "for (var i = 0; i < 400000; i = i + 1) {"
                     "  var key = Array(0); weakMapSet(map, key, key); }"
                     "gc(); weakMapSet(map, 2, 2); gc(); print weakMapGet(map, map);"),
            "1\n");
  EXPECT_LT(vm.runtime().heap().stats().live_bytes, 10'000u);
}

TEST_P(MemoryTest, CodeDies) {
  TestVm vm(With("heap_limit=4M"));
  const std::string source = "fun f() {" + Repeat("#;", 1000) + "}";  // 40 KB once compiled.
  for (int i = 0; i < 200; ++i) ASSERT_EQ(vm.Print(source), "") << i;
}

TEST_P(MemoryTest, RecoversFromRunningOut) {
  // Each loop makes a different allocation the likeliest to fail.
  for (const char* step : {
           "var a = Array(10); arraySet(a, 0, kept); kept = a;",
           "var a = Array(5000); arraySet(a, 0, kept); kept = a;",
           "kept = kept + kept;",
           "var a = A(); a.next = kept; kept = a;",
           "var a = A(); a.next = kept; kept = a.m;",
           "var last = kept; fun f() { return last; } kept = f;",
           "var last = kept; class B < A { n() { return last; } } kept = B(); kept.x = 1;",
           "var w = WeakMap(); weakMapSet(w, w, kept); kept = w;",
           "var a = Array(1); arraySet(a, 0, WeakRef(a)); weakMapSet(map, a, kept); kept = a;",
       }) {
    SCOPED_TRACE(step);
    TestVm vm(With("heap_limit=4M"));
    const Result result =
        vm.Run("class A { m() {} } { var kept = \"x\"; var map = WeakMap();\nwhile (true) {" +
               std::string(step) + "} }");
    EXPECT_EQ(result.outcome, Outcome::kRuntimeError);
    EXPECT_EQ(result.errors, "Out of memory.\n[line 2] in script\n");
    EXPECT_THAT(vm.runtime().heap().Verify(), IsEmpty());
    EXPECT_EQ(vm.Print("print arrayLength(Array(10000));"), "10000\n");
  }
}

TEST_P(MemoryTest, CompilerRunsOut) {
  for (const std::string& source :
       {"\"" + std::string(5 << 20, 'x') + "\";", Repeat("var g#;", 100'000),
        Repeat("fun f() { 1; 2; 3; 4; 5; 6; 7; 8; }", 15'000)}) {
    TestVm vm(With("heap_limit=4M"));
    const Result result = vm.Run(source);
    EXPECT_EQ(result.outcome, Outcome::kRuntimeError);
    EXPECT_THAT(result.errors, StartsWith("Out of memory.\n[line 1]"));
    EXPECT_THAT(vm.runtime().heap().Verify(), IsEmpty());
  }
}

TEST_P(MemoryTest, AnErrorClosesOpenUpvalues) {
  TestVm vm(With("stress=1,check=1"));
  EXPECT_EQ(vm.Run("var f; { var v = str(1); fun g() { return v; } f = g; nil(); }").outcome,
            Outcome::kRuntimeError);
  EXPECT_EQ(vm.Print("{ var other = 2; fun h() { return other; } print f() + str(h()); }"), "12\n");
}

TEST(MinorCollectionTest, IgnoresOldStringsConstantsAndGlobals) {
  TestVm vm("mode=generational");
  Runtime& runtime = vm.runtime();
  ASSERT_EQ(vm.Print("fun f() {" + Repeat("\"c#\";", 5000) + "}" + Repeat("var g# = f;", 5000)),
            "");
  for (int i = 0; i < 4; ++i) runtime.mutator().Collect(tenure::Collection::kMinor);
  EXPECT_GT(runtime.strings().size(), 10'000u);
  EXPECT_EQ(runtime.strings().young_size(), 0u);

  const tenure::Stats before = runtime.heap().stats();
  runtime.mutator().Collect(tenure::Collection::kMinor);
  const tenure::Stats after = runtime.heap().stats();
  EXPECT_EQ(after.minor_collections, before.minor_collections + 1);
  EXPECT_LT(after.roots_visited - before.roots_visited, 10u);
  EXPECT_EQ(after.cards_scanned, before.cards_scanned);
}

TEST(MinorCollectionTest, VisitsOnlyTheNewEntryOfAHugeWeakMap) {
  TestVm vm("mode=generational");
  Runtime& runtime = vm.runtime();
  ASSERT_EQ(vm.Print("var map = WeakMap(); var keys = Array(50000);"
                     "for (var i = 0; i < 50000; i = i + 1)"
                     "  weakMapSet(map, arraySet(keys, i, Array(0)), i);"),
            "");
  for (int i = 0; i < 4; ++i) runtime.mutator().Collect(tenure::Collection::kMinor);
  ASSERT_EQ(vm.Print("var key = Array(0); weakMapSet(map, key, Array(7));"), "");

  const tenure::Stats before = runtime.heap().stats();
  runtime.mutator().Collect(tenure::Collection::kMinor);
  const tenure::Stats after = runtime.heap().stats();
  EXPECT_EQ(after.major_collections, before.major_collections);
  EXPECT_LT(after.weak_visits - before.weak_visits, 20u);
  EXPECT_LT(after.cards_scanned - before.cards_scanned, 50u);
  EXPECT_EQ(vm.Print("print arrayLength(weakMapGet(map, key));"), "7\n");
}

}  // namespace
}  // namespace lox
