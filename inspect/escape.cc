#include "inspect/escape.h"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/str_format.h"

namespace tenure::internal {
namespace {

struct Character {
  std::string_view bytes;
  std::optional<uint32_t> code;  // Empty for one byte that is not UTF-8.
};

Character FirstCharacter(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = std::countl_one(lead);
  if (length == 0) return {text.substr(0, 1), lead};
  const Character invalid = {text.substr(0, 1), std::nullopt};
  if (length == 1 || length > 4 || length > text.size()) return invalid;
  uint32_t code = lead & (0x7F >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return invalid;
    code = code << 6 | (byte & 0x3F);
  }
  constexpr uint32_t kLeastOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kLeastOfLength[length] || code > 0x10FFFF || is_surrogate) return invalid;
  return {text.substr(0, length), code};
}

bool IsControl(uint32_t code) { return code < 0x20 || (code >= 0x7F && code < 0xA0); }

}  // namespace

std::string JsonString(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const auto [bytes, code] = FirstCharacter(text);
    text.remove_prefix(bytes.size());
    if (!code) {
      absl::StrAppendFormat(&json, "\\\\x%02x", static_cast<uint8_t>(bytes[0]));
    } else if (*code > 0xFFFF) {
      absl::StrAppendFormat(&json, "\\u%04x\\u%04x", 0xD800 + ((*code - 0x10000) >> 10),
                            0xDC00 + (*code & 0x3FF));
    } else if (*code > 0x7F || IsControl(*code)) {
      absl::StrAppendFormat(&json, "\\u%04x", *code);
    } else {
      if (*code == '"' || *code == '\\') json += '\\';
      json += bytes;
    }
  }
  return json + '"';
}

std::string Printable(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const auto [bytes, code] = FirstCharacter(text);
    text.remove_prefix(bytes.size());
    if (code && !IsControl(*code)) {
      line += bytes;
    } else {
      for (const uint8_t byte : bytes) absl::StrAppendFormat(&line, "\\x%02x", byte);
    }
  }
  return line;
}

}  // namespace tenure::internal
