#include "tests/model/picks.h"

#include <algorithm>
#include <cstddef>

namespace tenure::model {
namespace {

// What pointers outside the heap point at. It is read-only, so a write to it faults.
constexpr Word kOutside[4] = {1, 2, 3, 4};

Node* PickChild(World& world, const Node& node) {
  if (!node.native_cells.empty() && world.choices().OneIn(2)) {
    return world.choices().From(node.native_cells).target;
  }
  return node.cells.empty() ? nullptr : node.cells[PickWord(world, node)].target;
}

// An address in the heap that is not a reference, so it goes stale.
Word PickDecoy(World& world) {
  const Node* node = PickNode(world);
  if (node == nullptr) return 0;
  world.Count(kDecoy);
  return node->address;
}

}  // namespace

RootStack& PickRootStack(World& world, size_t suspended_one_in) {
  for (;;) {
    RootStack& stack = *world.choices().From(world.roots());
    if (!stack.IsOpenTo(world.mutator())) continue;
    if (!stack.suspended() || world.choices().OneIn(suspended_one_in)) return stack;
  }
}

Node* PickNode(World& world) {
  Choices& choices = world.choices();
  Node* node = choices.OneIn(8) ? world.spine() : nullptr;
  for (int tries = 0; node == nullptr && tries < 4; ++tries) {
    const RootStack& stack = *choices.From(world.roots());
    node = choices.From(stack.cells()).target;
    world.Count(kReachedOthersRoot, node != nullptr && !stack.IsOpenTo(world.mutator()));
  }
  if (node == nullptr) return nullptr;
  for (size_t steps = choices.OneOf({0, 0, 1, 1, 2, 3, 4, 12}); steps > 0; --steps) {
    if (Node* child = PickChild(world, *node)) node = child;
  }
  return node;
}

size_t PickWord(World& world, const Node& node) {
  // The last word is the likeliest to be missed, so a big object must not hide it.
  const size_t count = node.cells.size();
  return std::min(world.choices().Below(count + count / 8), count - 1);
}

Cell PickValue(World& world, SlotKind kind) {
  Choices& choices = world.choices();
  const Encoding& encoding = world.plan().encoding;
  const size_t roll = choices.Below(16);
  if (roll < 11) return world.Refer(PickNode(world), kind);
  if (roll == 11) {
    world.Count(kOutsidePointer);
    const Word address = WordOf(&choices.From(kOutside));
    if (kind == SlotKind::kPointer) return {address + choices.Below(kWordBytes), nullptr};
    return {world.Refer(nullptr, kind).bits | (address & encoding.address_mask), nullptr};
  }
  if (kind == SlotKind::kPointer) return {};
  const Word rest = roll < 14 ? PickDecoy(world) : choices.Bits() & encoding.address_mask;
  return {choices.From(encoding.immediate_bits) | rest, nullptr};
}

Word PickTombstone(World& world, SlotKind kind) {
  Choices& choices = world.choices();
  if (kind == SlotKind::kTagged) return choices.From(world.plan().encoding.immediate_bits);
  return choices.OneIn(2) ? 0 : WordOf(&choices.From(kOutside));
}

bool CanAffordWalk(World& world) { return world.choices().OneIn(1 + world.live_bytes() / 8192); }

Word PickRaw(World& world) {
  if (!world.plan().raw_decoys || world.choices().OneIn(2)) return world.choices().Bits();
  const Word tag = world.Refer(nullptr, world.choices().From(world.roots())->kind()).bits;
  return tag | PickDecoy(world);
}

size_t PickLength(World& world, const Shape& shape) {
  Choices& choices = world.choices();
  const size_t element_bytes = shape.spec.element_bytes;
  if (element_bytes == 0) return 0;
  if (!choices.OneIn(world.plan().large_one_in)) {
    return choices.Scaled(world.plan().usual_array_bytes / element_bytes + 1);
  }
  const size_t room = kLargestSmallBytes - std::min(kLargestSmallBytes, shape.spec.fixed_bytes);
  const size_t longest_small = room / element_bytes;
  if (choices.OneIn(3)) return longest_small + choices.Scaled(200'000) / element_bytes;
  return std::max<size_t>(longest_small, 1) - 1 + choices.Below(3);
}

}  // namespace tenure::model
