#include "examples/lox/compiler/token_reader.h"

#include <string>
#include <string_view>

#include "examples/lox/compiler/scanner.h"

namespace lox {
namespace {

bool StartsStatement(const Token& token) {
  for (const char* keyword : {"class", "fun", "var", "for", "if", "while", "print", "return"}) {
    if (token.Is(keyword)) return true;
  }
  return false;
}

}  // namespace

Token TokenReader::Advance() {
  last_ = next_;
  for (next_ = scanner_.Next(); next_.kind == TokenKind::kError; next_ = scanner_.Next()) {
    Error(next_, next_.text);
  }
  return last_;
}

void TokenReader::Expect(std::string_view symbol, std::string_view message) {
  if (!Match(symbol)) Error(next_, message);
}

Token TokenReader::ExpectName(std::string_view message) {
  if (next_.kind == TokenKind::kIdentifier) return Advance();
  Error(next_, message);
  return last_;
}

void TokenReader::Error(const Token& token, std::string_view message) {
  if (recovering_ || abandoned_) return;
  recovering_ = true;
  errors_.append("[line ").append(std::to_string(token.line)).append("] Error");
  if (token.kind == TokenKind::kEnd) {
    errors_.append(" at end");
  } else if (token.kind != TokenKind::kError) {
    errors_.append(" at '").append(token.text).append("'");
  }
  errors_.append(": ").append(message).append("\n");
}

void TokenReader::Recover() {
  if (!recovering_) return;
  recovering_ = false;
  while (!AtEnd() && !last_.Is(";") && !StartsStatement(next_)) Advance();
}

void TokenReader::Abandon() {
  abandoned_ = true;
  scanner_ = Scanner("");
  next_ = scanner_.Next();
}

}  // namespace lox
