// Stops a program that breaks the API's rules, at the line that does so where it can.
#ifndef TENURE_HEAP_CHECKER_H_
#define TENURE_HEAP_CHECKER_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/address.h"
#include "core/object.h"
#include "inspect/heap_view.h"
#include "roots/root_set.h"
#include "tenure/finding.h"
#include "tenure/options.h"

namespace tenure::internal {

class Checker {
 public:
  // `options` are the user's own, since a default limit and a given one size the heap differently.
  Checker(const Options& options, const HeapView& view, RootSet& roots);

  bool enabled() const { return entry_.has_value(); }

  // Stops the program. In checking mode the message ends with the options that replay the run.
  [[noreturn]] void Fail(std::string_view message) const;

  // Open while the embedder's callbacks may be running.
  class CallbackScope {
   public:
    explicit CallbackScope(Checker& checker) : checker_(checker) { checker.in_callbacks_ = true; }
    ~CallbackScope() { checker_.in_callbacks_ = false; }
    CallbackScope(const CallbackScope&) = delete;
    CallbackScope& operator=(const CallbackScope&) = delete;

   private:
    Checker& checker_;
  };
  void ForbidInCallbacks(const char* action) const {
    if (in_callbacks_) FailInCallback(action);
  }

  std::vector<Finding> Verify();

  // These do nothing outside checking mode.
  void VerifyOrFail(const char* when);
  void CheckValue(Word word, SlotKind kind, const char* subject) const;
  void CheckDestination(Address slot) const;
  void CheckConstructed(Object staged) const;

 private:
  [[noreturn]] void FailInCallback(const char* action) const;
  std::optional<Finding::Kind> FaultAt(Address address) const;
  std::optional<Finding::Kind> FaultOf(Address reference) const;

  const HeapView& view_;
  RootSet& roots_;
  std::string replay_options_;
  std::optional<CheckedHeapEntry> entry_;
  bool in_callbacks_ = false;
};

}  // namespace tenure::internal

#endif  // TENURE_HEAP_CHECKER_H_
