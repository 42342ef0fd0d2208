// Runs Lox source in this process, for tests.
#ifndef EXAMPLES_LOX_TESTS_RUN_LOX_H_
#define EXAMPLES_LOX_TESTS_RUN_LOX_H_

#include <fstream>
#include <memory>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include "examples/lox/vm/vm.h"
#include "tenure/heap.h"

namespace lox {

inline constexpr const char* kModes[] = {"generational", "semispace", "marksweep"};

struct Result {
  Outcome outcome;
  std::string out;
  std::string errors;
};

class TestVm {
 public:
  explicit TestVm(std::string_view options = "")
      : vm_(Vm::Create(tenure::Options{}.With(options).value(), out_, errors_).value()) {}

  Result Run(std::string_view source) {
    const Outcome outcome = vm_->Run(source);
    return {outcome, std::exchange(out_, {}).str(), std::exchange(errors_, {}).str()};
  }

  // All that it prints, errors last.
  std::string Print(std::string_view source) {
    const Result result = Run(source);
    return result.out + result.errors;
  }

  Runtime& runtime() { return vm_->runtime(); }

 private:
  std::ostringstream out_;
  std::ostringstream errors_;
  std::unique_ptr<Vm> vm_;
};

inline std::string ReadFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

// `pattern` for each number below `count`, with that number in place of each #.
inline std::string Repeat(std::string_view pattern, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    for (const char c : pattern) c == '#' ? text += std::to_string(i) : text += c;
  }
  return text;
}

}  // namespace lox

#endif  // EXAMPLES_LOX_TESTS_RUN_LOX_H_
