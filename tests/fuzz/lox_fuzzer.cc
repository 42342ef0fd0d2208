// Compiles its input as Lox, on a small heap. It does not run it, since a program need not end.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "absl/status/status.h"
#include "examples/lox/compiler/compiler.h"
#include "examples/lox/runtime/runtime.h"
#include "tenure/heap.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // With so small a nursery, most inputs spill out of it and need the barrier.
  const auto runtime = lox::Runtime::Create({.heap_limit = 4 << 20, .nursery = 512}).value();
  const auto script = lox::Compile(*runtime, {reinterpret_cast<const char*>(data), size});
  if (!script.ok() && !absl::IsResourceExhausted(script.status()) &&
      script.status().message().substr(0, 6) != "[line ") {
    std::abort();
  }

  const tenure::Local<lox::Function*> root(runtime->mutator(), script.value_or(nullptr));
  runtime->mutator().Collect(tenure::Collection::kMinor);
  if (!runtime->heap().Verify().empty()) std::abort();
  return 0;
}
