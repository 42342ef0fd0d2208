#include "bench/studies/fast_paths/probe.h"

namespace tenure::studies {

void PlainStore(Box** slot, Box* value) { *slot = value; }

Box* Allocate(Mutator& mutator, Box* content) { return mutator.New<Box>(content); }

void StorePointer(Mutator& mutator, Box* holder, Box* value) {
  mutator.Store(holder->content, value);
}

void StoreTagged(Mutator& mutator, TaggedBox* holder, Value value) {
  mutator.Store(holder->content, value);
}

}  // namespace tenure::studies
