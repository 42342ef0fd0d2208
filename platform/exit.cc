#include "platform/exit.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace tenure::internal {
namespace {

std::atomic<void (*)()> exit_hook = nullptr;
std::atomic<int> failing_status = 0;
std::atomic<bool> has_had_last_word = false;

void HaveLastWord() {
  has_had_last_word = true;
  if (void (*const hook)() = exit_hook) hook();
  if (failing_status == 0) return;
  std::fflush(nullptr);
  std::_Exit(failing_status);
}

// MinGW would run a `destructor` before those of static objects, but the first handler to be
// registered is the last to run.
#ifdef __linux__
[[gnu::destructor(101)]] void AtTheVeryEnd() { HaveLastWord(); }
#else
[[gnu::constructor(101)]] void AtTheVeryStart() { std::atexit(HaveLastWord); }
#endif

}  // namespace

void SetExitHook(void (*hook)()) { exit_hook = hook; }

void FailAtExit(int status) {
  failing_status = status;
  // On macOS a priority counts only within its file, so a static object can destroy a faulty heap
  // afterwards. A handler that is registered during an exit is the next to run.
  if (has_had_last_word.exchange(false)) std::atexit(HaveLastWord);
}

}  // namespace tenure::internal
