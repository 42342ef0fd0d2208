#include "examples/lox/runtime/to_string.h"

#include <charconv>
#include <cmath>
#include <iterator>
#include <string>

#include "examples/lox/runtime/objects.h"
#include "examples/lox/runtime/value.h"

namespace lox {
namespace {

// As printf's %g, except that a NaN has no sign, which would differ between processors.
std::string NumberToString(double number) {
  if (std::isnan(number)) return "nan";
  char text[32];
  return {text, std::to_chars(text, std::end(text), number, std::chars_format::general, 6).ptr};
}

std::string Copy(const String* string) { return std::string(string->text()); }

std::string ClosureToString(const Closure* closure) {
  return "<fn " + Copy(closure->function->name) + ">";
}

}  // namespace

std::string ToString(Value value) {
  if (value.IsNumber()) return NumberToString(value.number());
  if (value.IsNil()) return "nil";
  if (!value.IsObject()) return value.IsTruthy() ? "true" : "false";
  switch (value.type()) {
    case kString:
      return Copy(value.As<String>());
    case kArray:
      return "<array>";
    case kWeakRef:
      return "<weak ref>";
    case kWeakMap:
      return "<weak map>";
    case kClosure:
      return ClosureToString(value.As<Closure>());
    case kBoundMethod:
      return ClosureToString(value.As<BoundMethod>()->method);
    case kNative:
      return "<native fn>";
    case kClass:
      return Copy(value.As<Class>()->name);
    case kInstance:
      return Copy(value.As<Instance>()->klass->name) + " instance";
    default:
      return "<internal>";  // Programs cannot reach the other types.
  }
}

}  // namespace lox
