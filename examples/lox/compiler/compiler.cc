#include "examples/lox/compiler/compiler.h"

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_replace.h"
#include "examples/lox/compiler/parser.h"
#include "examples/lox/runtime/objects.h"
#include "examples/lox/runtime/runtime.h"
#include "tenure/heap.h"

namespace lox {
namespace {

std::string WithoutBomOrCr(std::string_view source) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (source.starts_with(kByteOrderMark)) source.remove_prefix(kByteOrderMark.size());
  return absl::StrReplaceAll({source.data(), source.size()}, {{"\r\n", "\n"}, {"\r", "\n"}});
}

absl::StatusOr<Function*> Parse(Runtime& runtime, std::string_view source) {
  // The parser keeps raw references in native vectors and maps. Nearly all that it allocates is
  // live, so it loses little by holding off the collector, and then it needs no roots at all.
  const tenure::NoCollectScope no_collect(runtime.mutator());
  return Parser(runtime, source).Script();
}

}  // namespace

absl::StatusOr<Function*> Compile(Runtime& runtime, std::string_view source) {
  if (source.size() > kMaxSourceBytes) {
    return absl::InvalidArgumentError("[line 1] Error: Source is larger than 1 GiB.\n");
  }
  const std::string text = WithoutBomOrCr(source);
  absl::StatusOr<Function*> script = Parse(runtime, text);
  if (!absl::IsResourceExhausted(script.status())) return script;
  // The heap may have been full of garbage, which the scope kept from being collected.
  runtime.mutator().Collect();
  return Parse(runtime, text);
}

}  // namespace lox
