#include "inspect/output_file.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>
#include <utility>

#include "inspect/escape.h"

namespace tenure::internal {

OutputFile::OutputFile(std::string path, Mode mode) : path_(std::move(path)) {
  // The system would stop at a NUL, and write to a file that nobody named.
  if (path_.find('\0') != std::string::npos) {
    error_ = EINVAL;
    return;
  }
  file_ = std::fopen(path_.c_str(), mode == Mode::kAppend ? "ae" : "we");
  if (file_ == nullptr) error_ = errno;
}

void OutputFile::Flush() {
  if (ok() && std::fwrite(buffer_.data(), 1, buffer_.size(), file_) != buffer_.size()) {
    error_ = errno;
  }
  buffer_.clear();
}

absl::Status OutputFile::Close() {
  if (file_ != nullptr) {
    Flush();
    if (std::fclose(std::exchange(file_, nullptr)) != 0 && ok()) error_ = errno;
  }
  if (ok()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("cannot write '", Printable(path_), "': ", std::strerror(error_)));
}

}  // namespace tenure::internal
