#include "examples/lox/compiler/scopes.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace lox {

void Scopes::BeginFunction(std::string_view receiver) {
  BeginBlock();
  functions_.push_back({.first = blocks_.back()});
  Declare(receiver);
  Define();
}

std::vector<Place> Scopes::EndFunction() {
  EndBlock();
  std::vector<Place> captures = std::move(functions_.back().captures);
  functions_.pop_back();
  return captures;
}

int32_t Scopes::EndBlock() {
  const int32_t count = variables_.size() - blocks_.back();
  blocks_.pop_back();
  for (int32_t i = 0; i < count; ++i) {
    visible_[variables_.back().name] = variables_.back().hidden;
    variables_.pop_back();
  }
  return count;
}

bool Scopes::Declare(std::string_view name) {
  const VariableId hidden = Find(name);
  visible_[name] = variables_.size();
  variables_.push_back({name, hidden});
  return hidden < blocks_.back();
}

bool Scopes::IsInOwnInitializer(std::string_view name) const {
  return !variables_.back().defined && variables_.back().name == name;
}

std::optional<Place> Scopes::Resolve(std::string_view name) {
  const VariableId variable = Find(name);
  if (variable == kNone) return std::nullopt;
  return PlaceIn(functions_.size() - 1, variable);
}

Scopes::VariableId Scopes::Find(std::string_view name) const {
  const auto found = visible_.find(name);
  return found == visible_.end() ? kNone : found->second;
}

Place Scopes::PlaceIn(size_t function, VariableId variable) {
  FunctionScope& scope = functions_[function];
  if (variable >= scope.first) return {.is_local = true, .index = variable - scope.first};
  const auto [upvalue, is_new] = scope.upvalues.try_emplace(variable, scope.captures.size());
  if (is_new) scope.captures.push_back(PlaceIn(function - 1, variable));
  return {.is_local = false, .index = upvalue->second};
}

}  // namespace lox
