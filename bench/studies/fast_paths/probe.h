// The inline paths, each alone in a function. fast_paths.py compiles them with each compiler.
#ifndef BENCH_STUDIES_FAST_PATHS_PROBE_H_
#define BENCH_STUDIES_FAST_PATHS_PROBE_H_

#include <cstdint>

#include "tenure/heap.h"

namespace tenure::studies {

// NaN-boxed.
struct Value {
  static constexpr ReferenceTag kTag = {0xFFFF'0000'0000'0000, 0xFFFC'0000'0000'0000};
  uint64_t bits;
};

struct Box {
  static constexpr TypeId kTypeId = 1;
  static auto Describe() { return Layout<Box>("Box").Field("content", &Box::content); }
  Field<Box*> content;
};

struct TaggedBox {
  static constexpr TypeId kTypeId = 2;
  static auto Describe() {
    return Layout<TaggedBox>("TaggedBox").Field("content", &TaggedBox::content);
  }
  Field<Value> content;
};

extern "C" {
// What each of the others would cost with no collector: one store, and the return.
void PlainStore(Box** slot, Box* value);

Box* Allocate(Mutator& mutator, Box* content);
void StorePointer(Mutator& mutator, Box* holder, Box* value);
void StoreTagged(Mutator& mutator, TaggedBox* holder, Value value);
}

}  // namespace tenure::studies

#endif  // BENCH_STUDIES_FAST_PATHS_PROBE_H_
