#include "tests/model/watch_list.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tests/model/failure.h"

namespace tenure::model {

void WatchList::Add(const Cell& reference, SlotKind kind, std::unique_ptr<NativeSlots> native) {
  Node& node = *reference.target;
  node.reported = node.address;
  young_.push_back({reference.word(), reference.bits, kind, node.shape->type.id(), &node,
                    node.serial, std::move(native)});
}

size_t WatchList::AfterTrace(const Liveness& liveness) {
  asked_.swap(young_);
  if (!liveness.is_minor()) {
    std::move(old_.begin(), old_.end(), std::back_inserter(asked_));
    old_.clear();
  }
  size_t deaths = 0;
  for (Entry& entry : asked_) {
    bool alive = false;
    bool young = false;
    WithKind(entry.kind, entry.word, [&](auto slot) {
      alive = liveness.Update(slot);
      young = alive && liveness.IsYoung(slot);
      entry.word = std::bit_cast<Word>(slot);
    });
    const Word address = entry.word ^ entry.tag;
    if (entry.node->serial == entry.serial) entry.node->reported = alive ? address : Node::kDead;
    if (!alive) {
      ++deaths;
    } else if (TypeOf(As(address)) != entry.type) {
      Fail(absl::StrCat("object ", entry.serial, " was reported alive, but has the wrong type"));
    } else {
      (young ? young_ : old_).push_back(std::move(entry));
    }
  }
  asked_.clear();
  return deaths;
}

void WatchList::ExpectOnlyReachable() const {
  for (const auto* entries : {&young_, &old_}) {
    for (const Entry& entry : *entries) {
      if (entry.node->serial == entry.serial) continue;
      Fail(
          absl::StrCat("object ", entry.serial, " is unreachable but survived a major collection"));
    }
  }
}

}  // namespace tenure::model
