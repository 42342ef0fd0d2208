// Runs its input as a program of the model test.
#include <cstddef>
#include <cstdint>

#include "tests/model/coverage.h"
#include "tests/model/program.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tenure::model::Totals totals;
  tenure::model::RunScript({data, size}, totals);
  return 0;
}
