#include "tests/model/operations.h"

#include <cstddef>
#include <span>

#include "tests/model/allocations.h"
#include "tests/model/lifetimes.h"
#include "tests/model/picks.h"
#include "tests/model/stores.h"

namespace tenure::model {
namespace {

bool SetRoot(World& world) {
  RootStack& stack = PickRootStack(world);
  const Cell value = PickValue(world, stack.kind());
  stack.Set(world.choices().Below(stack.cells().size()), value);
  world.CountOperation();
  return true;
}

bool PushOrPopRoot(World& world) {
  RootStack& stack = PickRootStack(world);
  const size_t size = stack.cells().size();
  if (size == 1 || (size < RootStack::kCapacity && world.choices().Below(5) < 2)) {
    stack.Push(PickValue(world, stack.kind()));
  } else {
    stack.Pop();
  }
  world.CountOperation();
  return true;
}

bool DisturbRoots(World& world) {
  world.choices().From(world.roots())->Disturb(world.choices());
  world.CountOperation();
  return true;
}

bool OpenOrCloseScope(World& world) {
  if (world.open_scopes() < World::kMostScopes && world.choices().OneIn(12)) {
    world.OpenScope();
    return true;
  }
  if (world.open_scopes() == 0) return false;
  if (CanAffordWalk(world)) world.Compare();  // It fails if anything has moved.
  world.CloseScope();
  return true;
}

template <Collection kCollection>
bool Collect(World& world) {
  if (!CanAffordWalk(world)) return false;
  world.Collect(kCollection);
  return true;
}

bool Verify(World& world) {
  if (!CanAffordWalk(world)) return false;
  world.Audit();
  return true;
}

bool RegisterType(World& world) {
  world.shapes().AddRandom(world.choices());
  return true;
}

constexpr Operation kOperations[] = {
    {"allocate", 600, AllocateObject},
    {"construct", 300, ConstructObject},
    {"build a chain", 4, BuildChain},
    {"build a fan", 2, BuildFan},
    {"ask for too much", 1, AskForTooMuch},
    {"store", 400, StoreWord},
    {"resize native slots", 60, ResizeNativeSlots},
    {"copy elements", 40, CopyElements},
    {"copy from native memory", 10, CopyFromNativeMemory},
    {"fill elements", 20, FillElements},
    {"change user bits", 30, ChangeUserBits},
    {"set a root", 100, SetRoot},
    {"push or pop a root", 100, PushOrPopRoot},
    {"disturb roots", 30, DisturbRoots},
    {"open or close a NoCollectScope", 16, OpenOrCloseScope},
    {"collect minor", 4, Collect<Collection::kMinor>},
    {"collect major", 1, Collect<Collection::kMajor>},
    {"verify", 1, Verify},
    {"register a type", 1, RegisterType},
    {"construct a weak object", 40, ConstructWeakObject},
    {"set a weak edge", 60, SetWeakEdge},
    {"load a weak edge", 20, LoadWeakEdge},
    {"add a finalizer", 12, AddFinalizer},
    {"run finalizers", 16, RunFinalizers},
    {"pin or unpin", 4, PinOrUnpin},
    {"hash", 30, HashObject},
    {"change external bytes", 10, ChangeExternalBytes},
    {"change the limit", 8, ChangeLimit},
};

}  // namespace

std::span<const Operation> Operations() { return kOperations; }

}  // namespace tenure::model
