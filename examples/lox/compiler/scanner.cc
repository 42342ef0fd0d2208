#include "examples/lox/compiler/scanner.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string_view>

namespace lox {
namespace {

constexpr std::string_view kKeywords[] = {"and",  "class", "else", "false", "for",    "fun",
                                          "if",   "nil",   "or",   "print", "return", "super",
                                          "this", "true",  "var",  "while"};

bool IsOneOf(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
bool IsBlank(char c) { return IsOneOf(c, " \t\r\n"); }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsWordPart(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || IsDigit(c);
}

}  // namespace

Token Scanner::Next() {
  SkipBlanks();
  if (rest_.empty()) return Take(TokenKind::kEnd, 0);
  const char first = rest_[0];
  if (IsDigit(first)) {
    size_t end = SkipWhile(0, IsDigit);
    if (At(end) == '.' && IsDigit(At(end + 1))) end = SkipWhile(end + 1, IsDigit);
    return Take(TokenKind::kNumber, end);
  }
  if (IsWordPart(first)) {
    const std::string_view word = rest_.substr(0, SkipWhile(0, IsWordPart));
    const bool reserved = std::count(std::begin(kKeywords), std::end(kKeywords), word) != 0;
    return Take(reserved ? TokenKind::kSymbol : TokenKind::kIdentifier, word.size());
  }
  if (first == '"') {
    const size_t quote = rest_.find('"', 1);
    if (quote == std::string_view::npos) return Reject(rest_.size(), "Unterminated string.");
    return Take(TokenKind::kString, quote + 1);
  }
  if (IsOneOf(first, "!=<>")) return Take(TokenKind::kSymbol, At(1) == '=' ? 2 : 1);
  if (IsOneOf(first, "(){},.;+-*/")) return Take(TokenKind::kSymbol, 1);
  return Reject(1, "Unexpected character.");
}

size_t Scanner::SkipWhile(size_t index, bool (*test)(char)) const {
  while (test(At(index))) ++index;
  return index;
}

void Scanner::SkipBlanks() {
  while (true) {
    Take(TokenKind::kSymbol, SkipWhile(0, IsBlank));
    if (!rest_.starts_with("//")) return;
    rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
  }
}

Token Scanner::Take(TokenKind kind, size_t length) {
  const std::string_view text = rest_.substr(0, length);
  rest_.remove_prefix(length);
  line_ += std::count(text.begin(), text.end(), '\n');
  return {kind, text, line_};
}

Token Scanner::Reject(size_t length, std::string_view message) {
  Token token = Take(TokenKind::kError, length);
  token.text = message;
  return token;
}

}  // namespace lox
