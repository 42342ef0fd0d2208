// The cards that were dirtied during an incremental marking, and that the marker has yet to see.
#ifndef TENURE_MARKING_MOD_UNION_TABLE_H_
#define TENURE_MARKING_MOD_UNION_TABLE_H_

#include <cstddef>
#include <span>

#include "barrier/card_set.h"
#include "barrier/card_table.h"
#include "core/encoding.h"
#include "core/type_table.h"
#include "marking/marker.h"
#include "oldgen/large_space.h"
#include "oldgen/old_space.h"
#include "platform/address.h"

namespace tenure::internal {

class ModUnionTable {
 public:
  ModUnionTable(const TypeTable& types, const Encoding& encoding, OldSpace& old,
                const LargeSpace& large, Marker& marker, CardSet& dirty)
      : types_(types),
        encoding_(encoding),
        old_(old),
        large_(large),
        marker_(marker),
        dirty_(dirty) {}

  // While it is closed, AddCards does nothing.
  bool is_open() const { return is_open_; }
  void Open() { is_open_ = true; }
  void Close() { is_open_ = false; }  // Once it is empty.

  // Cards that have just been cleaned.
  void AddCards(std::span<const Range> batch);

  bool empty() const { return dirty_.empty(); }
  // Greys what about `budget_bytes` of it points at. No run may be open.
  void Scan(size_t budget_bytes);

 private:
  class Visitor;

  struct LargeProgress {
    Range memory;
    Address scanned_end = 0;
  };

  bool MayBeScanned(Range cards, LargeProgress& last) const;

  const TypeTable& types_;
  const Encoding& encoding_;
  OldSpace& old_;
  const LargeSpace& large_;
  Marker& marker_;

  CardSet& dirty_;
  bool is_open_ = false;
};

}  // namespace tenure::internal

#endif  // TENURE_MARKING_MOD_UNION_TABLE_H_
