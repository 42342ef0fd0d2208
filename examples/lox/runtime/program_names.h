// Names objects and fields as the Lox program does, for Tenure's census, snapshots and paths.
// Without it every instance would be an "Instance", and its fields "[0]" and "[1]".
#ifndef EXAMPLES_LOX_RUNTIME_PROGRAM_NAMES_H_
#define EXAMPLES_LOX_RUNTIME_PROGRAM_NAMES_H_

#include <string>
#include <vector>

#include "examples/lox/runtime/globals.h"
#include "examples/lox/runtime/objects.h"
#include "tenure/heap.h"

namespace lox {

// It holds raw pointers, so it goes stale at the next allocation.
class ProgramNames {
 public:
  explicit ProgramNames(const Globals& globals)
      : global_values_(globals.values()), global_names_(globals.Names()) {}

  tenure::Namer namer();

 private:
  const char* TypeName(const void* object);
  const String* FieldName(const void* object, const void* slot) const;

  // Lox's strings do not end in a NUL, so a result is a copy.
  const char* Spell(const String* name, const char* suffix);

  const Array* global_values_;
  std::vector<const String*> global_names_;
  std::string spelling_;
};

}  // namespace lox

#endif  // EXAMPLES_LOX_RUNTIME_PROGRAM_NAMES_H_
