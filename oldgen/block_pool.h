// Old space's blocks: which are in use, and taking them from and giving them back to the OS.
#ifndef TENURE_OLDGEN_BLOCK_POOL_H_
#define TENURE_OLDGEN_BLOCK_POOL_H_

#include <cstddef>
#include <cstdint>

#include "core/budget.h"
#include "oldgen/tenured_range.h"
#include "platform/address.h"

namespace tenure::internal {

// No object spans two blocks. A block is whole pages on every supported system.
inline constexpr size_t kBlockBytes = 64 * kKiB;
// Three bitmaps and the cards, at a 64th each.
inline constexpr size_t kBlockSideBytes = 4 * kBlockBytes / 64;
inline constexpr size_t kBlockCostBytes = kBlockBytes + kBlockSideBytes;
// A block that is left only when an object does not fit holds more than this.
inline constexpr size_t kSureFillBytes = kBlockBytes - ObjectBytes(kMaxSmallPayloadBytes);

enum class BlockState : uint8_t {
  kReleased,   // No memory behind it.
  kFree,       // Committed and empty.
  kFilling,    // Taken since the last major collection.
  kUnswept,    // Marking has ended, and its dead objects are still intact.
  kSurvived,   // Had live objects at the last major collection, so may have holes.
  kSetAside,   // For compaction. Its holes are not used.
  kEvacuated,  // The same, and its objects may have left forwarding addresses.
};

struct BlockInfo {
  BlockState state;
  bool is_inherited = false;  // Shared with the parent process, until it is written.
  uint16_t used_words = 0;
};

class BlockPool {
 public:
  BlockPool(TenuredRange& range, Budget& budget)
      : range_(range), infos_(At<BlockInfo>(range.table(SideTables::kBlocks))), budget_(budget) {}

  // Blocks from this index on are released, and so are their side tables.
  size_t frontier() const { return frontier_; }
  // No block from this index on has been taken since it was last released.
  size_t taken_end() const { return taken_end_; }
  size_t free_count() const { return free_count_; }
  size_t in_use_count() const { return in_use_count_; }
  BlockInfo& info(size_t block) { return infos_[block]; }
  const BlockInfo& info(size_t block) const { return infos_[block]; }
  BlockState state(size_t block) const { return infos_[block].state; }
  bool InUse(size_t block) const { return state(block) >= BlockState::kFilling; }

  // Commits blocks until `count` are free. Fails if the budget or the OS refuses.
  [[nodiscard]] bool EnsureFree(size_t count);
  // Takes the lowest free block, of which there must be one. Low blocks let the frontier recede.
  size_t Take();
  void SetUnswept(size_t block) { infos_[block].state = BlockState::kUnswept; }
  void SetSurvived(size_t block) { infos_[block].state = BlockState::kSurvived; }
  void SetFree(size_t block);
  // Releases the highest free blocks until `count` are left.
  void ReleaseDownTo(size_t count);
  // How many others that has stepped over, in all.
  size_t release_steps() const { return release_steps_; }

 private:
  void AddFree(size_t block);
  void ReleaseInterior(size_t begin, size_t end);

  TenuredRange& range_;
  BlockInfo* infos_;
  Budget& budget_;
  size_t frontier_ = 0;
  size_t taken_end_ = 0;
  size_t free_count_ = 0;
  size_t in_use_count_ = 0;
  // No block below these is in that state.
  size_t first_free_ = 0;
  size_t first_released_ = 0;
  size_t free_end_ = 0;  // No block from here on is free.
  size_t release_steps_ = 0;
};

}  // namespace tenure::internal

#endif  // TENURE_OLDGEN_BLOCK_POOL_H_
