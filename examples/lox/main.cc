// The `lox` command: runs a file, or a prompt.
#include <sysexits.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <new>
#include <string>

#include "absl/status/status.h"
#include "examples/lox/compiler/compiler.h"
#include "examples/lox/runtime/runtime.h"
#include "examples/lox/vm/vm.h"
#include "tenure/heap.h"

namespace {

int RunFile(lox::Vm& vm, const char* path) {
  std::ifstream file(path, std::ios::binary);
  std::string source;
  // In pieces, since a pipe has no size. The compiler refuses what is over its limit.
  for (char piece[1 << 14]; file && source.size() <= lox::kMaxSourceBytes;) {
    source.append(piece, file.read(piece, sizeof(piece)).gcount());
  }
  if (!file && !file.eof()) {
    const char* reason = std::strerror(errno);
    std::cerr << "Could not read file \"" << path << "\": " << reason << ".\n";
    return EX_IOERR;
  }
  return static_cast<int>(vm.Run(source));
}

int RunPrompt(lox::Vm& vm) {
  for (std::string line; std::cout << "> " && std::getline(std::cin, line);) vm.Run(line);
  std::cout << '\n';
  return EX_OK;
}

int ReportSetUpFailure(const absl::Status& status) {
  std::cerr << "lox: " << status.message() << '\n';
  if (!absl::IsResourceExhausted(status)) return EX_USAGE;
  std::cerr << lox::kOutOfMemory << '\n';
  return EX_SOFTWARE;
}

// For native memory, such as the compiler's. The heap may be in mid-collection, so it is left as
// is.
[[noreturn]] void ExitOutOfMemory() {
  std::cerr << lox::kOutOfMemory << '\n';
  std::_Exit(EX_SOFTWARE);
}

}  // namespace

// It ends by returning and never by exit(), since the heap's destructor writes the `stats` file.
int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::cerr << "Usage: lox [FILE]\n"
                 "TENURE_OPTIONS sets the collector's options, such as heap_limit=64M,log=1.\n";
    return EX_USAGE;
  }
  std::set_new_handler(ExitOutOfMemory);

  const auto options = tenure::Options{}.WithEnvironment();
  if (!options.ok()) return ReportSetUpFailure(options.status());
  const auto vm = lox::Vm::Create(*options, std::cout, std::cerr);
  if (!vm.ok()) return ReportSetUpFailure(vm.status());

  const int status = argc == 2 ? RunFile(**vm, argv[1]) : RunPrompt(**vm);
  if (std::cout.flush() || status != EX_OK) return status;
  std::cerr << "Could not write to standard output.\n";
  return EX_IOERR;
}
