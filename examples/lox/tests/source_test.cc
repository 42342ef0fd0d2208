// Source that does not fit in a script: generated, huge, or with unusual bytes.
#include <algorithm>
#include <string>

#include "absl/strings/str_replace.h"
#include "examples/lox/compiler/compiler.h"
#include "examples/lox/tests/run_lox.h"
#include "examples/lox/vm/stack.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lox {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

// More than a 16-bit operand could count.
constexpr int kMany = 70'000;

std::string Print(const std::string& source) { return TestVm().Print(source); }

TEST(EncodingTest, BomAndLineEndsChangeNothing) {
  const std::string clean = "// note\nprint \"a\nb\" == \"a\n\" + \"b\";\nprint \"c\nd\";\n-nil;\n";
  const std::string expected = "true\nc\nd\nOperand must be a number.\n[line 7] in script\n";
  const std::string crlf = absl::StrReplaceAll(clean, {{"\n", "\r\n"}});
  EXPECT_EQ(Print(clean), expected);
  EXPECT_EQ(Print(crlf), expected);
  EXPECT_EQ(Print(absl::StrReplaceAll(clean, {{"\n", "\r"}})), expected);
  EXPECT_EQ(Print("\xEF\xBB\xBF" + clean), expected);
  EXPECT_EQ(Print("\xEF\xBB\xBF" + crlf), expected);
  EXPECT_EQ(Print("\xEF\xBB\xBF"), "");
}

TEST(EncodingTest, NulDoesNotEndTheSource) {
  const std::string nul(1, '\0');
  EXPECT_EQ(Print("print \"a" + nul + "b\"; //" + nul + "\nprint 2;"), "a" + nul + "b\n2\n");
  EXPECT_EQ(Print("print 1;\n" + nul + "print 2;"), "[line 2] Error: Unexpected character.\n");
}

TEST(HugeTest, ConstantsAndGlobals) {
  EXPECT_EQ(Print(Repeat("var g# = #;", kMany) + "print g0 + g65536 + g69999;"), "135535\n");
}

TEST(HugeTest, LocalsAndUpvalues) {
  EXPECT_EQ(Print("fun outer() {" + Repeat("var v# = 1;", kMany) + "fun inner() { return 0" +
                  Repeat("+ v#", kMany) + "; } v69999 = 2; return inner; } print outer()();"),
            "70001\n");
}

TEST(HugeTest, Jumps) {
  EXPECT_EQ(Print("var n = 0; for (var i = 0; i < 3; i = i + 1) if (i != 1) {" +
                  Repeat("n = n + 1;", kMany / 4) + "} print n;"),
            "35000\n");
}

TEST(HugeTest, ChainsAreNotNesting) {
  constexpr int kLinks = 10 * kMaxNesting;
  EXPECT_EQ(Print("print " + Repeat("nil or ", kLinks) + "1;"), "1\n");
  EXPECT_EQ(Print("print " + Repeat("1 and ", kLinks) + "2;"), "2\n");
  EXPECT_EQ(Print("var n = 9998;" + Repeat("if (n == #) print #; else ", kLinks) + "n;"), "9998\n");
  EXPECT_EQ(Print("class A { m() { return this; } } print A()" + Repeat(".m()", kLinks) + ";"),
            "A instance\n");
}

TEST(HugeTest, MethodsBeyondWhatACacheCanIndex) {
  EXPECT_EQ(Print("class A {" + Repeat("m#() { return #; }", 50'000) +
                  "} var a = A(); for (var i = 0; i < 2; i = i + 1) print 0" +
                  Repeat("+ a.m#()", 100) + ";"),
            "4950\n4950\n");
}

TEST(LimitTest, Arguments) {
  const auto program = [](int parameters, int arguments) {
    return "fun f(" + Repeat("p#, ", parameters - 1) + "last) { print last; } f(" +
           Repeat("#, ", arguments - 1) + "true);";
  };
  EXPECT_EQ(Print(program(255, 255)), "true\n");
  EXPECT_EQ(Print(program(256, 1)),
            "[line 1] Error at 'last': Can't have more than 255 parameters.\n");
  EXPECT_EQ(Print(program(1, 256)),
            "[line 1] Error at 'true': Can't have more than 255 arguments.\n");
}

TEST(LimitTest, Nesting) {
  const struct {
    const char* open;
    const char* middle;
    const char* close;
    const char* end;
  } forms[] = {
      {"(", "1", ")", ";"},         {"-", "1", "", ";"},
      {"a = ", "1", "", ";"},       {"str(", "1", ")", ";"},
      {"{", "", "}", ""},           {"if (a) ", "1;", "", ""},
      {"while (a) ", "1;", "", ""}, {"for (;a;) ", "1;", "", ""},
      {"fun f() {", "", "}", ""},   {"class A { m() {", "", "}}", ""},
  };
  for (const auto& form : forms) {
    SCOPED_TRACE(form.open);
    const auto run = [&](int depth) {
      return TestVm().Run("var a;" + Repeat(form.open, depth) + form.middle +
                          Repeat(form.close, depth) + form.end);
    };
    EXPECT_EQ(run(kMaxNesting - 2).errors, "");
    for (const int depth : {kMaxNesting + 1, 100 * kMaxNesting}) {
      const Result result = run(depth);
      EXPECT_EQ(result.outcome, Outcome::kCompileError);
      EXPECT_THAT(result.errors, EndsWith(": Can't nest more than 1000 levels deep.\n"));
      EXPECT_EQ(std::count(result.errors.begin(), result.errors.end(), '\n'), 1);
    }
  }
}

TEST(LimitTest, CallDepth) {
  TestVm vm;
  vm.Run("fun f(n) { if (n > 1) f(n - 1); }");
  EXPECT_EQ(vm.Print("f(" + std::to_string(kMaxFrames - 1) + ");"), "");
  const std::string frames = Repeat("[line 1] in f()\n", 31);
  EXPECT_EQ(vm.Print("f(" + std::to_string(kMaxFrames) + ");"),
            "Stack overflow.\n[line 1] in f()\n" + frames + "... 99936 more ...\n" + frames +
                "[line 1] in script\n");
}

TEST(LimitTest, BigFramesOverflowSooner) {
  const std::string errors = Print("fun f() {" + Repeat("var v#;", 1000) + "f(); } f();");
  EXPECT_THAT(errors, StartsWith("Stack overflow.\n"));
  EXPECT_THAT(errors, HasSubstr("... 16"));
}

TEST(BacktraceTest, NamesEachCallAndItsLine) {
  EXPECT_EQ(Print("class A { init() {\n"
                  "  this.m(); }\n"
                  "  m() { arrayLength(1); } }\n"
                  "fun f() { A(); }\n"
                  "f();"),
            "First argument must be an array.\n[line 3] in m()\n[line 2] in init()\n"
            "[line 4] in f()\n[line 5] in script\n");
}

}  // namespace
}  // namespace lox
