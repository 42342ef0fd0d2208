#include "collector/native_holders.h"

#include <span>

#include "oldgen/card_scanner.h"
#include "oldgen/walk.h"

namespace tenure::internal {
namespace {

struct OwnerIndexer {
  static bool Wants(Object /*holder*/) { return true; }
  static bool MayWant(Word /*word*/) { return false; }
  void Pointer(const Word* /*slot*/) {}
  void Tagged(const Word* /*slot*/) {}
  void Custom(Object owner, const TypeSpec& spec) { stores.Index(owner, spec); }

  NativeStores& stores;
};

// A stack may have moved since the first store, and nothing says where it was. So all are traced.
void WakeAllOwners(Spaces& spaces) {
  ForEachTenuredObject(spaces.old, spaces.large, [&](Object object) {
    if (spaces.types.spec(object.type()).trace != nullptr) spaces.cards.Dirty(object.start());
  });
}

}  // namespace

void WakeNativeHolders(Spaces& spaces, RootSet& roots) {
  NativeStores& stores = spaces.native_stores;
  if (stores.slots().empty()) return;
  if (!stores.is_indexing()) {
    stores.BeginIndexing();
    if (spaces.types.has_trace_callbacks()) WakeAllOwners(spaces);
  }
  for (const Address slot : stores.slots()) {
    stores.owners().ForEachHolder(slot, [&](Address owner) { spaces.cards.Dirty(owner); });
    roots.ranges().UnsettleAt(slot);
  }
  stores.Clear();
}

void IndexOwnersOn(Spaces& spaces, std::span<const Range> cards) {
  if (!spaces.native_stores.is_indexing() || !spaces.types.has_trace_callbacks()) return;
  OwnerIndexer indexer{spaces.native_stores};
  CardScanner(spaces.types, spaces.old, spaces.large, indexer).Scan(cards);
}

}  // namespace tenure::internal
