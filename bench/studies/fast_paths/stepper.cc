// Usage: stepper PROBE.so
// Single-steps each probe on a real heap. For each path it prints the function, the path's name and
// the addresses within PROBE.so that ran, separated by tabs.
#include <dlfcn.h>
#include <ucontext.h>

#include <bit>
#include <csignal>
#include <cstdint>
#include <iterator>
#include <memory>

#include "absl/strings/str_format.h"
#include "bench/studies/common/command.h"
#include "bench/studies/fast_paths/probe.h"

namespace tenure::studies {
namespace {

#ifdef __x86_64__

volatile uintptr_t steps[1024];
volatile size_t step_count = 0;
volatile bool is_stepping = false;

// While the trap flag is set, the processor raises SIGTRAP after each instruction.
void OnTrap(int /*signal*/, siginfo_t* /*info*/, void* context) {
  constexpr greg_t kTrapFlag = 0x100;
  greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  registers[REG_EFL] &= ~kTrapFlag;
  if (!is_stepping || step_count == std::size(steps)) return;
  registers[REG_EFL] |= kTrapFlag;
  steps[step_count] = registers[REG_RIP];
  step_count = step_count + 1;
}

template <class Function, class... Args>
void Step(void* probe, const char* name, const char* path, Args&&... args) {
  void* const function = dlsym(probe, name);
  Dl_info library;
  if (function == nullptr || dladdr(function, &library) == 0) Fail(absl::StrFormat("no %s", name));
  step_count = 0;
  is_stepping = true;
  std::raise(SIGTRAP);
  reinterpret_cast<Function*>(function)(args...);
  is_stepping = false;
  if (step_count == std::size(steps)) Fail(absl::StrFormat("%s took too many steps", name));

  absl::PrintF("%s\t%s", name, path);
  for (size_t i = 0; i < step_count; ++i) {
    const uintptr_t address = steps[i];
    Dl_info at;
    if (dladdr(reinterpret_cast<void*>(address), &at) != 0 && at.dli_fbase == library.dli_fbase) {
      absl::PrintF("\t%x", address - reinterpret_cast<uintptr_t>(library.dli_fbase));
    }
  }
  absl::PrintF("\n");
}

Value Boxed(const void* object) { return {std::bit_cast<uint64_t>(object) | Value::kTag.pattern}; }

void Main(const char* file) {
  // The slow paths stay unresolved, so a probe that takes one fails instead of being miscounted.
  void* const probe = dlopen(file, RTLD_LAZY);
  if (probe == nullptr) Fail(dlerror());
  struct sigaction action = {};
  action.sa_sigaction = OnTrap;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);

  const auto heap =
      HeapOrFail<Box, TaggedBox>({.nursery = kMiB}, {.reference_tags = {Value::kTag}});
  Mutator& m = heap->mutator();
  const Local old(m, OrFail(m.New<Box>()));
  const Local old_tagged(m, OrFail(m.New<TaggedBox>()));
  m.Collect();
  const Local young(m, OrFail(m.New<Box>()));
  const Local young_tagged(m, OrFail(m.New<TaggedBox>()));
  if (heap->SpaceOf(old) != Space::kOld || heap->SpaceOf(young) != Space::kYoung) {
    Fail("the objects are not in the spaces that the paths need");
  }

  Box* plain = nullptr;
  Step<decltype(PlainStore)>(probe, "PlainStore", "baseline", &plain, young);
  Step<decltype(Allocate)>(probe, "Allocate", "allocation", m, young);
  const auto pointer = [&](const char* path, Box* holder, Box* value) {
    Step<decltype(StorePointer)>(probe, "StorePointer", path, m, holder, value);
  };
  pointer("null", old, nullptr);
  pointer("old value", old, old);
  pointer("young into young", young, young);
  pointer("young into old", old, young);
  const auto tagged = [&](const char* path, TaggedBox* holder, Value value) {
    Step<decltype(StoreTagged)>(probe, "StoreTagged", path, m, holder, value);
  };
  tagged("number", old_tagged, std::bit_cast<Value>(1.5));
  tagged("old value", old_tagged, Boxed(old));
  tagged("young into young", young_tagged, Boxed(young));
  tagged("young into old", old_tagged, Boxed(young));
}

#else

void Main(const char* /*file*/) { Fail("single-stepping needs x86-64"); }

#endif

}  // namespace
}  // namespace tenure::studies

int main(int argc, char** argv) {
  if (argc != 2) tenure::studies::Fail("Usage: stepper PROBE.so");
  tenure::studies::Main(argv[1]);
}
