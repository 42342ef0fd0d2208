// Ways to tag values. The model decodes them by the documented rule, with none of Tenure's code.
#ifndef TENURE_TESTS_MODEL_ENCODING_H_
#define TENURE_TESTS_MODEL_ENCODING_H_

#include <span>
#include <vector>

#include "tenure/heap.h"
#include "tests/model/choices.h"
#include "tests/model/word.h"

namespace tenure::model {

struct Encoding {
  const char* name = "";
  std::vector<ReferenceTag> tags;

  Word address_mask = 0;
  // Samples of the bits outside the address: those that make a reference, and those that do not.
  std::vector<Word> reference_bits;
  std::vector<Word> immediate_bits;
};

std::span<const char* const> EncodingNames();

Encoding ChooseEncoding(Choices& choices);

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_ENCODING_H_
