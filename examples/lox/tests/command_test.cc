// Runs the `lox` binary, as a user would.
#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

#include "examples/lox/tests/run_lox.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lox {
namespace {

using testing::AnyOf;
using testing::HasSubstr;
using testing::StartsWith;

struct Exit {
  int status;
  std::string out;
  std::string errors;
};

std::string Temporary(const std::string& name) { return testing::TempDir() + name; }
std::string Quoted(const std::string& text) { return "'" + text + "'"; }

// Returns the file's path, quoted.
std::string Write(const std::string& text) {
  std::ofstream(Temporary("input.lox"), std::ios::binary) << text;
  return Quoted(Temporary("input.lox"));
}

// `arguments` may redirect. TENURE_EMULATOR is set when the binary is for another processor.
Exit Lox(const std::string& arguments, const std::string& options = "") {
  const std::string command = "TENURE_OPTIONS=" + Quoted(options) +
                              " $TENURE_EMULATOR examples/lox/lox >" + Quoted(Temporary("out")) +
                              " 2>" + Quoted(Temporary("errors")) + " " + arguments;
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, ReadFile(Temporary("out")),
          ReadFile(Temporary("errors"))};
}

TEST(CommandTest, StatusStreamsAndStatsForEachOutcome) {
  const struct {
    const char* source;
    Exit expected;
  } cases[] = {
      {"", {0, "", ""}},
      {"\xEF\xBB\xBFprint 1;\r\nprint 2;\r\n", {0, "1\n2\n", ""}},
      {"print 1;\nprint;", {65, "", "[line 2] Error at ';': Expect expression.\n"}},
      {"print 1;\nx;", {70, "1\n", "Undefined variable 'x'.\n[line 2] in script\n"}},
      {"Array(10000000);", {70, "", "Out of memory.\n[line 1] in script\n"}},
  };
  const std::string stats = Temporary("stats.json");
  for (const auto& [source, expected] : cases) {
    SCOPED_TRACE(source);
    std::remove(stats.c_str());
    const Exit exit = Lox(Write(source), "heap_limit=8M,stats=" + stats);
    EXPECT_EQ(exit.status, expected.status);
    EXPECT_EQ(exit.out, expected.out);
    EXPECT_EQ(exit.errors, expected.errors);
    EXPECT_THAT(ReadFile(stats), HasSubstr("\"major_collections\""));
  }
}

TEST(CommandTest, BadUsage) {
  for (const char* arguments : {"a.lox b.lox", "--frobnicate"}) {
    const Exit exit = Lox(arguments);
    EXPECT_EQ(exit.status, 64);
    EXPECT_THAT(exit.errors, StartsWith("Usage: lox [FILE]"));
  }
}

TEST(CommandTest, BadOptionsAreNamed) {
  for (const std::string options : {"colour=red", "mode=magic", "nursery=64M,heap_limit=8M"}) {
    const Exit exit = Lox(Write("print 1;"), options);
    EXPECT_EQ(exit.status, 64);
    EXPECT_EQ(exit.out, "");
    EXPECT_THAT(exit.errors, HasSubstr(options.substr(0, options.find('='))));
  }
}

TEST(CommandTest, ATinyHeapRunsOrIsRefusedOrRunsOut) {
  for (const char* limit : {"1", "4K", "64K", "256K", "1M"}) {
    const Exit exit = Lox(Write("print 1;"), std::string("heap_limit=") + limit);
    EXPECT_THAT(exit.status, AnyOf(0, 64, 70)) << limit;
    EXPECT_EQ(exit.out, exit.status == 0 ? "1\n" : "") << limit;
  }
}

TEST(CommandTest, UnreadableFiles) {
  for (const std::string& path : {Temporary("missing.lox"), testing::TempDir()}) {
    const Exit exit = Lox(Quoted(path));
    EXPECT_EQ(exit.status, 74);
    EXPECT_THAT(exit.errors, HasSubstr(path));
  }
}

TEST(CommandTest, ThePromptSurvivesErrorsAndEndsWithItsInput) {
  const Exit exit = Lox("<" + Write("var a = 1;\r\nprint;\nnil();\n\nprint a + 1;"));
  EXPECT_EQ(exit.status, 0);
  EXPECT_EQ(exit.out, "> > > > > 2\n> \n");
  EXPECT_EQ(exit.errors,
            "[line 1] Error at ';': Expect expression.\n"
            "Can only call functions and classes.\n[line 1] in script\n");
}

}  // namespace
}  // namespace lox
