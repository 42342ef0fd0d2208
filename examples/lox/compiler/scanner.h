// Splits source into tokens.
#ifndef EXAMPLES_LOX_COMPILER_SCANNER_H_
#define EXAMPLES_LOX_COMPILER_SCANNER_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lox {

// Punctuation and keywords are told apart by their text, so the grammar can say `Match("while")`.
enum class TokenKind : uint8_t { kSymbol, kIdentifier, kNumber, kString, kError, kEnd };

struct Token {
  bool Is(std::string_view symbol) const { return kind == TokenKind::kSymbol && text == symbol; }

  TokenKind kind = TokenKind::kEnd;
  std::string_view text;  // For kError, the message.
  int line = 1;
};

class Scanner {
 public:
  // `source` must outlive the tokens.
  explicit Scanner(std::string_view source) : rest_(source) {}

  Token Next();

 private:
  char At(size_t index) const { return index < rest_.size() ? rest_[index] : '\0'; }
  size_t SkipWhile(size_t index, bool (*test)(char)) const;
  void SkipBlanks();
  Token Take(TokenKind kind, size_t length);
  Token Reject(size_t length, std::string_view message);

  std::string_view rest_;
  int line_ = 1;
};

}  // namespace lox

#endif  // EXAMPLES_LOX_COMPILER_SCANNER_H_
