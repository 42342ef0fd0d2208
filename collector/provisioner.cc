#include "collector/provisioner.h"

#include <algorithm>

namespace tenure::internal {

size_t Provisioner::NurseryAllowance(size_t withheld_bytes) const {
  return Excess(
      spaces_.budget.limit() - spaces_.budget.committed() + spaces_.nursery.committed_bytes() +
          spaces_.old.free_blocks() * kBlockCostBytes + spaces_.large.idle_bytes(),
      std::min(std::max(withheld_bytes, spaces_.budget.held_back()), spaces_.budget.limit()) +
          spaces_.budget.reserve());
}

bool Provisioner::ReserveForPromoting(size_t bytes) {
  const size_t blocks = OldSpace::ReserveBlocksFor(bytes);
  const size_t missing_bytes = Excess(blocks, spaces_.old.free_blocks()) * kBlockCostBytes;
  spaces_.large.ReleaseDownTo(Excess(
      spaces_.large.idle_bytes(),
      missing_bytes == 0 ? 0
                         : spaces_.budget.Shortfall(missing_bytes + spaces_.budget.held_back())));
  return spaces_.old.Reserve(blocks);
}

bool Provisioner::Resize(Area& area, size_t bytes) {
  // An area may be filled to its very end, and has to be walked a word at a time.
  bytes = RoundDown(bytes, kWordBytes);
  if (bytes == area.capacity()) return true;
  MakeAvailable(Excess(area.CostOf(bytes), area.committed_bytes()));
  return area.Resize(bytes);
}

void Provisioner::MakeAvailable(size_t bytes) {
  const auto missing = [&] { return spaces_.budget.Shortfall(bytes); };
  spaces_.large.ReleaseDownTo(Excess(spaces_.large.idle_bytes(), missing()));
  spaces_.old.ReleaseDownTo(
      Excess(spaces_.old.free_blocks(), RoundUp(missing(), kBlockBytes) / kBlockBytes));
}

size_t Provisioner::idle_bytes() const {
  return spaces_.large.idle_bytes() +
         Excess(spaces_.old.free_blocks(), spaces_.old.reserved_blocks()) * kBlockBytes;
}

void Provisioner::ReleaseIdle(size_t kept_bytes) {
  MakeAvailable(0);  // Compaction may have left its reserve in free blocks.
  spaces_.large.ReleaseDownTo(kept_bytes);
  spaces_.old.ReleaseDownTo(spaces_.old.reserved_blocks() +
                            Excess(kept_bytes, spaces_.large.idle_bytes()) / kBlockBytes);
}

void Provisioner::ReleaseAllIdle() {
  ReleaseIdle(0);
  spaces_.nursery.ReleaseUnused();
  spaces_.parallel_scan.Release();
  spaces_.changed_cards.Release(spaces_.tenured.pages());
}

}  // namespace tenure::internal
