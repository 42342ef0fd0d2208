// Calling the embedder.
#ifndef TENURE_CORE_CALLBACK_H_
#define TENURE_CORE_CALLBACK_H_

#include <type_traits>

namespace tenure::internal {

// A callback of the C API takes a pointer where its C++ type has a reference. Both supported ABIs
// pass those alike, but a sanitizer that compares function types would stop the call.
template <class Result, class... Parameters>
#ifdef __clang__
[[clang::no_sanitize("function", "cfi-icall")]]
#endif
Result
CallBack(Result (*callback)(Parameters...), std::type_identity_t<Parameters>... arguments) {
  return callback(arguments...);
}

}  // namespace tenure::internal

#endif  // TENURE_CORE_CALLBACK_H_
