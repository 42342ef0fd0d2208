// Stopping at a fault, and saying how to see it again.
#ifndef TENURE_TESTS_MODEL_FAILURE_H_
#define TENURE_TESTS_MODEL_FAILURE_H_

#include <cstdint>
#include <string_view>

namespace tenure::model {

// Aborts, since nothing can safely be done with a heap that has gone wrong.
[[noreturn, gnu::cold]] void Fail(std::string_view message);

// While one exists, any abnormal end of the process prints the command that replays `seed`.
class ReplayNotice {
 public:
  ReplayNotice(uint64_t seed, std::string_view description, const char* flags = "");
  ~ReplayNotice();
  ReplayNotice(const ReplayNotice&) = delete;
  ReplayNotice& operator=(const ReplayNotice&) = delete;
};

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_FAILURE_H_
