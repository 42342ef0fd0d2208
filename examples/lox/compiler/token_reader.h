// Reads tokens with one of look-ahead, and collects syntax errors.
#ifndef EXAMPLES_LOX_COMPILER_TOKEN_READER_H_
#define EXAMPLES_LOX_COMPILER_TOKEN_READER_H_

#include <string>
#include <string_view>

#include "examples/lox/compiler/scanner.h"

namespace lox {

class TokenReader {
 public:
  explicit TokenReader(std::string_view source) : scanner_(source) { Advance(); }

  const Token& last() const { return last_; }
  const Token& next() const { return next_; }
  bool AtEnd() const { return next_.kind == TokenKind::kEnd; }

  // Returns the token that it stepped over.
  Token Advance();

  // Steps over `symbol` if it comes next.
  bool Match(std::string_view symbol) {
    if (!next_.Is(symbol)) return false;
    Advance();
    return true;
  }

  // These report `message` if something else comes next.
  void Expect(std::string_view symbol, std::string_view message);
  Token ExpectName(std::string_view message);

  // Errors after this one are dropped until Recover, since they probably follow from it.
  void Error(const Token& token, std::string_view message);

  // After an error, skips to what looks like the start of a statement.
  void Recover();

  // Pretends that the source ends here, and reports nothing more.
  void Abandon();

  // A line for each.
  const std::string& errors() const { return errors_; }

 private:
  Scanner scanner_;
  Token last_;
  Token next_;
  std::string errors_;
  bool recovering_ = false;
  bool abandoned_ = false;
};

}  // namespace lox

#endif  // EXAMPLES_LOX_COMPILER_TOKEN_READER_H_
