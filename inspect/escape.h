// Writing an embedder's names, which may be any bytes, so that they stay text. In both forms a byte
// that is not UTF-8 becomes the four characters \xNN.
#ifndef TENURE_INSPECT_ESCAPE_H_
#define TENURE_INSPECT_ESCAPE_H_

#include <string>
#include <string_view>

namespace tenure::internal {

// A JSON string, with its quotes. It is ASCII, so a reader may split it anywhere.
std::string JsonString(std::string_view text);

// For one line on a terminal: control characters become \xNN too.
std::string Printable(std::string_view text);

}  // namespace tenure::internal

#endif  // TENURE_INSPECT_ESCAPE_H_
