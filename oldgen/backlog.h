// What the program has changed since an incremental marking began, and the marker has yet to see.
#ifndef TENURE_OLDGEN_BACKLOG_H_
#define TENURE_OLDGEN_BACKLOG_H_

#include <cstddef>
#include <span>

#include "barrier/card_table.h"
#include "core/address.h"
#include "core/encoding.h"
#include "core/scratch_array.h"
#include "core/type_table.h"
#include "oldgen/large_space.h"
#include "oldgen/marker.h"
#include "oldgen/old_space.h"

namespace tenure::internal {

class Backlog {
 public:
  Backlog(const TypeTable& types, const Encoding& encoding, OldSpace& old, const LargeSpace& large,
          CardTable& cards, Marker& marker)
      : types_(types),
        encoding_(encoding),
        old_(old),
        large_(large),
        cards_(cards),
        marker_(marker) {}

  // While it is closed, AddCards and Adopt do nothing.
  void Open();
  void Close();

  // Cards that have just been cleaned.
  void AddCards(std::span<const Range> batch);
  // Marks a run of new or promoted objects without scanning it. Few of them die before marking
  // ends, and a walk along the run costs less than finding each.
  void Adopt(Range run);
  size_t adopted_bytes() const { return adopted_bytes_; }

  bool empty() const { return runs_.empty() && dirty_.empty() && unlisted_.empty(); }
  // Greys what about `budget_bytes` of it points at. No run may be open.
  void Scan(size_t budget_bytes);

 private:
  class Visitor;

  void ScanRuns(size_t budget_bytes);
  void ScanCards(size_t budget_bytes);

  const TypeTable& types_;
  const Encoding& encoding_;
  OldSpace& old_;
  const LargeSpace& large_;
  CardTable& cards_;
  Marker& marker_;
  ScratchArray<Range> runs_;
  ScratchArray<Range> dirty_;
  Range unlisted_;  // Covers the cards for which `dirty_` had no memory.
  size_t adopted_bytes_ = 0;
  bool is_open_ = false;
};

}  // namespace tenure::internal

#endif  // TENURE_OLDGEN_BACKLOG_H_
