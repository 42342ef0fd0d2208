// The sample programs give the right answers.
#include <string>

#include "absl/strings/str_replace.h"
#include "examples/lox/tests/run_lox.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lox {
namespace {

// Each is scaled down, by one change to its text.
std::string Print(const std::string& name, const char* from, const char* to) {
  const std::string source = ReadFile("examples/lox/programs/" + name + ".lox");
  return TestVm("nursery=32K").Print(absl::StrReplaceAll(source, {{from, to}}));
}

TEST(ProgramsTest, BinaryTrees) {
  EXPECT_THAT(Print("binary_trees", "maxDepth = 16", "maxDepth = 8"),
              testing::StartsWith("stretch tree of depth 9: 1023 nodes\n"
                                  "256 trees of depth 4: 31 nodes each\n"
                                  "64 trees of depth 6: 127 nodes each\n"
                                  "16 trees of depth 8: 511 nodes each\n"
                                  "long-lived tree of depth 8: 511 nodes\n"));
}

TEST(ProgramsTest, Primes) {
  EXPECT_EQ(Print("primes", "2000", "200"), "prime number 200: 1223\n");
}

TEST(ProgramsTest, Ring) {
  EXPECT_EQ(Print("ring", "size = 100000", "size = 8000"), "entries from the last lap: 8000\n");
}

TEST(ProgramsTest, Strings) {
  EXPECT_EQ(Print("strings", "size = 1000", "size = 100"),
            "strings that kept their identity: 100\n");
}

}  // namespace
}  // namespace lox
