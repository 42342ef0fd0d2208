// Random operands. Nothing here allocates, and only reachable nodes are picked.
#ifndef TENURE_TESTS_MODEL_PICKS_H_
#define TENURE_TESTS_MODEL_PICKS_H_

#include <cstddef>

#include "tenure/heap.h"
#include "tests/model/graph.h"
#include "tests/model/roots.h"
#include "tests/model/shape.h"
#include "tests/model/word.h"
#include "tests/model/world.h"

namespace tenure::model {

// One that this thread may change. Only one in `suspended_one_in` of the suspended ones is taken,
// so that suspensions last for several collections.
RootStack& PickRootStack(World& world, size_t suspended_one_in = 16);

// The end of a short walk from a root. Null if it finds none.
Node* PickNode(World& world);

// An index into `node.cells`, which is not empty.
size_t PickWord(World& world, const Node& node);

// Mostly a reference; otherwise null, an immediate or a pointer outside the heap.
Cell PickValue(World& world, SlotKind kind);

// A value for a cleared weak slot.
Word PickTombstone(World& world, SlotKind kind);

// The bigger the live graph, the more rarely this allows an operation that walks all of it.
bool CanAffordWalk(World& world);

// Bits for a word that the collector must not interpret.
Word PickRaw(World& world);

size_t PickLength(World& world, const Shape& shape);

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_PICKS_H_
