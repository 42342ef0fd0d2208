// Resolves names to locals and upvalues, in time that does not depend on how many there are.
#ifndef EXAMPLES_LOX_COMPILER_SCOPES_H_
#define EXAMPLES_LOX_COMPILER_SCOPES_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace lox {

// Where a function finds a variable.
struct Place {
  bool is_local;  // Otherwise it is one of the function's upvalues.
  int32_t index;
};

class Scopes {
 public:
  // A function's parameters and body share one block. `receiver` names its first slot.
  void BeginFunction(std::string_view receiver);
  // Returns where the enclosing function finds each upvalue of this one.
  std::vector<Place> EndFunction();

  void BeginBlock() { blocks_.push_back(variables_.size()); }
  // Returns the number of locals that it had.
  int32_t EndBlock();

  // Whether a declaration here makes a global.
  bool AtTopLevel() const { return blocks_.size() == 1; }

  // Gives `name` the next slot. Returns false if this block has that name already.
  bool Declare(std::string_view name);
  // Ends the initializer of the last variable.
  void Define() { variables_.back().defined = true; }
  bool IsInOwnInitializer(std::string_view name) const;

  // Nothing for a global. It adds upvalues to the open functions as needed.
  std::optional<Place> Resolve(std::string_view name);

 private:
  using VariableId = int32_t;  // An index in `variables_`.
  static constexpr VariableId kNone = -1;

  struct Variable {
    std::string_view name;
    VariableId hidden;  // What the name meant before.
    bool defined = false;
  };
  struct FunctionScope {
    VariableId first;
    std::vector<Place> captures = {};
    absl::flat_hash_map<VariableId, int32_t> upvalues = {};
  };

  VariableId Find(std::string_view name) const;
  Place PlaceIn(size_t function, VariableId variable);

  std::vector<Variable> variables_;  // Of all open blocks, outermost first.
  absl::flat_hash_map<std::string_view, VariableId> visible_;
  std::vector<VariableId> blocks_;  // The first variable of each.
  std::vector<FunctionScope> functions_;
};

}  // namespace lox

#endif  // EXAMPLES_LOX_COMPILER_SCOPES_H_
