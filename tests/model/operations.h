// What a program can do. To add an operation, write a function that changes the heap and the model
// alike, and list it in operations.cc. The test then insists that it runs in every mode, and
// in every phase of a cycle.
#ifndef TENURE_TESTS_MODEL_OPERATIONS_H_
#define TENURE_TESTS_MODEL_OPERATIONS_H_

#include <cstddef>
#include <span>

#include "tests/model/world.h"

namespace tenure::model {

struct Operation {
  const char* name;
  size_t weight;
  // Returns false if it found nothing to work on.
  bool (*run)(World& world);
};

std::span<const Operation> Operations();

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_OPERATIONS_H_
