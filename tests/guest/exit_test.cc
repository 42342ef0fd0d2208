// Tenure has the last word at an exit, even where the program's destructors come after its own.
#include "platform/exit.h"

#include <cstdlib>

#include "gtest/gtest.h"
#include "platform/process.h"

namespace tenure::internal {
namespace {

constexpr int kStatus = 86;

void (*last_destructor)() = nullptr;

// It has Tenure's priority and is linked first, so it runs when a static object's would on macOS.
[[gnu::destructor(101)]] void AfterTenure() {
  if (last_destructor != nullptr) last_destructor();
}

void Fail() {
  PrintMessage("failure");
  FailAtExit(kStatus);
}

void ExitWithAHook() {
  SetExitHook([] { PrintMessage("hook"); });
  std::exit(0);  // NOLINT(concurrency-mt-unsafe)
}

TEST(ExitDeathTest, AFailureInTheProgramsHandlerSetsTheStatusAndLetsTheHookRun) {
  const auto program = [] {
    std::atexit(Fail);
    ExitWithAHook();
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(kStatus), "failure.*hook");
}

TEST(ExitDeathTest, AFailureAfterTheHookStillSetsTheStatus) {
  const auto program = [] {
    last_destructor = Fail;
    ExitWithAHook();
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(kStatus), "hook.*failure");
}

}  // namespace
}  // namespace tenure::internal
