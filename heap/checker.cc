#include "heap/checker.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/fatal.h"
#include "core/slots.h"
#include "inspect/diagnosis.h"
#include "inspect/verifier.h"

namespace tenure::internal {
namespace {

std::string ReplayOptions(Options options) {
  options.stats.clear();  // It changes nothing, and a path could need quoting.
  return options.ToString();
}

}  // namespace

Checker::Checker(const Options& options, const HeapView& view, RootSet& roots)
    : view_(view), roots_(roots), replay_options_(ReplayOptions(options)) {
  if (options.check) entry_.emplace(view);
}

void Checker::Fail(std::string_view message) const {
  if (!enabled()) Fatal(message);
  Fatal(
      absl::StrCat(std::string(message), "\nTo replay this run: TENURE_OPTIONS=", replay_options_));
}

void Checker::FailInCallback(const char* action) const {
  Fail(absl::StrCat(action,
                    " inside a trace, root or after-trace callback. A callback may only report "
                    "slots: note what has to be done, and do it after the collection."));
}

std::vector<Finding> Checker::Verify() {
  const CallbackScope scope(*this);
  return internal::Verify(view_, roots_);
}

void Checker::VerifyOrFail(const char* when) {
  if (!enabled()) return;
  const std::vector<Finding> findings = Verify();
  if (findings.empty()) return;
  std::string message = absl::StrCat("the heap is faulty ", when, ":");
  for (const Finding& finding : findings) absl::StrAppend(&message, "\n  ", finding.message);
  Fail(message);
}

std::optional<Finding::Kind> Checker::FaultAt(Address address) const {
  switch (view_.Locate(address)) {
    case HeapView::Location::kOtherHeap:
      return Finding::Kind::kOtherHeap;
    case HeapView::Location::kEvacuated:
    case HeapView::Location::kFreed:
      return Finding::Kind::kStaleReference;
    default:
      return std::nullopt;
  }
}

std::optional<Finding::Kind> Checker::FaultOf(Address reference) const {
  return reference == 0 ? std::nullopt : FaultAt(Object::FromReference(reference).start());
}

void Checker::CheckValue(Word word, SlotKind kind, const char* subject) const {
  if (!enabled()) return;
  const Address reference = view_.encoding.Decode(word, kind);
  if (const auto fault = FaultOf(reference)) Fail(Diagnose(*fault, subject, reference, ""));
}

void Checker::CheckDestination(Address slot) const {
  if (!enabled()) return;
  ForbidInCallbacks("a store");
  if (const auto fault = FaultAt(slot)) {
    Fail(Diagnose(*fault, "the holder of the slot being stored into", slot, ""));
  }
}

void Checker::CheckConstructed(Object staged) const {
  if (!enabled()) return;
  const TypeSpec& spec = view_.types.spec(staged.type());
  ForEachListedSlot(staged, spec, {staged.start(), staged.bytes()},
                    [&](const Word* slot, const FieldSpec& field, size_t /*index*/) {
                      const Address reference = view_.encoding.Decode(*slot, field.kind);
                      const auto fault = FaultOf(reference);
                      if (!fault) return;
                      const std::string subject = absl::StrCat(
                          "the constructor argument for field '", field.name, "' of ", spec.name);
                      Fail(Diagnose(*fault, subject, reference, ""));
                    });
}

}  // namespace tenure::internal
