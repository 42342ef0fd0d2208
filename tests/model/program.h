// Runs one random program against a new heap and its model. A fault aborts the process.
#ifndef TENURE_TESTS_MODEL_PROGRAM_H_
#define TENURE_TESTS_MODEL_PROGRAM_H_

#include <cstdint>
#include <span>

#include "tests/model/coverage.h"

namespace tenure::model {

// A fault prints the seed, and the command that replays it.
void RunSeed(uint64_t seed, Totals& totals);

// Several threads run programs at once in one heap, each on a graph of its own.
void RunSeedOnThreads(uint64_t seed, Totals& totals);

// A fuzzer's bytes make the choices, and the program ends with them.
void RunScript(std::span<const uint8_t> script, Totals& totals);

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_PROGRAM_H_
