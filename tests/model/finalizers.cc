#include "tests/model/finalizers.h"

#include <cstddef>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "tests/model/failure.h"
#include "tests/model/word.h"

namespace tenure::model {

void Finalizers::Add(Node& node) {
  Entry& entry = entries_.emplace_back(Entry{this, &node, added_++, false});
  if (!mutator_->AddFinalizer(As(node.address), Finalize, &entry)) Fail("AddFinalizer refused");
}

void Finalizers::Run(size_t most, Action action) {
  const uint64_t finished_before = finished_;
  action_ = &action;
  last_run_ = UINT64_MAX;
  const size_t count = mutator_->RunFinalizers(most);
  action_ = nullptr;
  if (count != finished_ - finished_before || count > most || (count < most && queued() != 0)) {
    Fail("RunFinalizers ran the wrong number");
  }
}

void Finalizers::RunAll(Action action) {
  for (Entry& entry : entries_) entry.may_be_due = true;
  action_ = &action;
  last_run_ = UINT64_MAX;
  mutator_->FinalizeAll();
  action_ = nullptr;
  if (!entries_.empty()) Fail("FinalizeAll left a finalizer");
}

void Finalizers::Finalize(Mutator& /*mutator*/, void* object, void* entry) {
  const auto [self, node, sequence, may_be_due] = *static_cast<Entry*>(entry);
  if (self->action_ == nullptr) Fail("a finalizer ran without being asked to");
  if (self->entries_.remove_if([&](const Entry& other) { return &other == entry; }) == 0) {
    Fail("a finalizer ran twice");
  }
  if (!may_be_due) Fail("a finalizer ran for the reachable " + node->Describe());
  if (WordOf(object) != node->address) Fail("a finalizer was not given " + node->Describe());
  if (sequence > self->last_run_) Fail("finalizers did not run newest first");
  ++self->finished_;
  // A collection may queue a newer one.
  self->last_run_ = (*self->action_)(*node) ? UINT64_MAX : sequence;
}

void Finalizers::Compare(Comparer& comparer, Certainty certainty) {
  size_t unreachable = 0;
  size_t most_due = 0;
  for (Entry& entry : entries_) {
    const bool is_reachable = comparer.HasReached(*entry.node);
    entry.may_be_due |= !is_reachable;
    unreachable += !is_reachable;
    most_due += entry.may_be_due;
  }
  const size_t due = queued();
  if (due > most_due || (certainty == Certainty::kExact && due != unreachable)) {
    Fail(absl::StrCat(due, " finalizers are queued, and ", unreachable, " are unreachable"));
  }
  comparer.BeginRevival();
  for (const Entry& entry : entries_) {
    comparer.Root("finalizer", entry.sequence, {0, entry.node}, entry.node->reported);
  }
}

}  // namespace tenure::model
