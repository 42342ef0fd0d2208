// Asks after each collection which objects died and where the rest went, as an intern table does.
#ifndef TENURE_TESTS_MODEL_WATCH_LIST_H_
#define TENURE_TESTS_MODEL_WATCH_LIST_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "tenure/heap.h"
#include "tests/model/graph.h"
#include "tests/model/native_slots.h"
#include "tests/model/word.h"

namespace tenure::model {

class WatchList {
 public:
  // The trace callback may run until the object is reported dead, so `native` lives until then.
  void Add(const Cell& reference, SlotKind kind, std::unique_ptr<NativeSlots> native);

  // Records the answers in the nodes, for the next comparison. Returns how many objects died.
  size_t AfterTrace(const Liveness& liveness);

  // For after a major collection and its comparison.
  void ExpectOnlyReachable() const;

 private:
  struct Entry {
    Word word;
    Word tag;
    SlotKind kind;
    TypeId type;
    Node* node;
    uint64_t serial;
    std::unique_ptr<NativeSlots> native;
  };

  // Apart, so that a wrong answer from is_minor or IsYoung leaves a stale address to be found.
  std::vector<Entry> young_;
  std::vector<Entry> old_;
  std::vector<Entry> asked_;
};

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_WATCH_LIST_H_
