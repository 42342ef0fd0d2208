// The mark-sweep space for small objects.
//
// Three side bitmaps have a bit for each word:
//   used    covers the objects that the last major collection kept, and those allocated since.
//           A hole is a stretch of clear bits, so sweeping never touches a dead object.
//   marks   covers what the current marking has reached, and then becomes `used`.
//   starts  has some objects' first words: at least one in each run, and those that a card scan
//           has walked over. A stretch of `used` also begins with an object.
#ifndef TENURE_OLDGEN_OLD_SPACE_H_
#define TENURE_OLDGEN_OLD_SPACE_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "barrier/card_set.h"
#include "core/bitmap.h"
#include "core/budget.h"
#include "core/object.h"
#include "oldgen/block_pool.h"
#include "oldgen/tenured_range.h"
#include "platform/address.h"

namespace tenure::internal {

// Each class of sizes sweeps with its own cursor, so that an object that needs a big hole does not
// use up the small ones by stepping over them.
enum SizeClass { kTinyClass, kMediumClass, kBigClass, kSizeClasses };
inline constexpr size_t kMaxTinyBytes = 64;
inline constexpr size_t kMaxMediumBytes = 512;

constexpr SizeClass SizeClassOf(size_t bytes) {
  if (bytes <= kMaxTinyBytes) return kTinyClass;
  return bytes <= kMaxMediumBytes ? kMediumClass : kBigClass;
}

// Of an object with a payload.
constexpr size_t LeastBytesOf(SizeClass size_class) {
  if (size_class == kTinyClass) return 2 * kWordBytes;
  return (size_class == kMediumClass ? kMaxTinyBytes : kMaxMediumBytes) + kWordBytes;
}

// Threads that promote together have cursors of their own, and so blocks. The first has the usual
// ones.
inline constexpr size_t kMostPromotingThreads = 4;
constexpr size_t CursorOf(size_t thread, SizeClass size_class) {
  return thread * (kSizeClasses + 1) + size_class;
}

class OldSpace {
 public:
  // Where a run may come from, when the current hole is used up.
  enum class Source {
    kUnreserved,   // Holes, then blocks outside the promotion reserve. May fail.
    kAny,          // Holes, then the reserve.
    kWholeBlocks,  // The reserve.
  };

  // The free blocks that are sure to hold `bytes` of small objects, whatever their sizes.
  static size_t ReserveBlocksFor(size_t bytes);

  // When `poisons`, dead objects are overwritten and their memory is not the next to be reused.
  OldSpace(TenuredRange& range, Budget& budget, bool poisons);

  // Every object is in this range.
  Range extent() const { return {base_, blocks_.frontier() * kBlockBytes}; }
  size_t occupied_bytes() const { return occupied_bytes_; }
  const BlockPool& blocks() const { return blocks_; }
  // In blocks that hold something, but in no object.
  size_t hole_bytes() const {
    return Excess(blocks_.in_use_count() * kBlockBytes, occupied_bytes_);
  }
  size_t free_blocks() const { return blocks_.free_count(); }
  size_t reserved_blocks() const { return reserved_blocks_; }

  // Keeps `count` free blocks for promotion alone. On failure the reserve is as it was.
  [[nodiscard]] bool Reserve(size_t count);
  [[nodiscard]] bool EnsureFree(size_t count) { return blocks_.EnsureFree(count); }
  // Gives free blocks back to the OS until `count` are left, or only the reserve.
  void ReleaseDownTo(size_t count) { blocks_.ReleaseDownTo(std::max(count, reserved_blocks_)); }
  size_t release_steps() const { return blocks_.release_steps(); }

  // A run to bump-allocate in, of `bytes` or more; empty on failure. A class has one run at a time.
  Range Claim(size_t cursor_index, size_t bytes, Source source);
  // The same, but only from the block that the class is in, so in a short and bounded time.
  Range ClaimInBlock(size_t cursor_index, size_t bytes);
  // The same, but only where the class's last run ended.
  Range ClaimAdjacent(size_t cursor_index, size_t bytes);
  // The start of a claimed run. A short run costs more calls, and makes a card's object quicker to
  // find.
  static Range Shorten(Range run, size_t bytes) {
    return {run.begin, std::min(run.bytes, std::max(bytes, kShortRunBytes))};
  }
  // Ends a run. `filled` is whole objects, and what follows them can be claimed again.
  void Retire(SizeClass size_class, Range filled);
  // The same, in two parts. Like ClaimInBlock, the first touches only its cursor's block.
  void Fill(size_t cursor_index, Range filled);
  void CountFilled(size_t bytes) { occupied_bytes_ += bytes; }

  // Sets a claimed run aside for a mutator, so that its class can have others meanwhile.
  void Lease(SizeClass size_class, Range run);
  // Retire, for such a run.
  void EndLease(SizeClass size_class, Range run, Range filled);
  // After that, offers the run from `top` on again, if the class has passed it in the same block.
  void Rewind(SizeClass size_class, Range run, Address top);
  // Takes back an object that nothing refers to.
  void Free(Object object);
  // The same, for whatever is still in use in a part of one block.
  void Free(Range range);
  // An object begins here. It shortens the walks of card scans through a long run.
  void NoteStart(Address start) { starts_.Set(BitOf(start)); }
  // Makes every hole available again. Only leased runs may be open.
  void RestartSweep();
  // A search for a hole takes a free block instead, if it can, once it has looked in this many.
  void set_search_blocks(size_t count) { search_blocks_ = count; }

  // In a forked child, filling a hole would copy the parent's page. So the blocks that are in use
  // now offer none, until this is undone or they are nearly empty.
  void SetInherited(bool is_inherited);

  size_t BlockOf(Address address) const { return (address - base_) / kBlockBytes; }
  size_t BitOf(Address address) const { return (address - base_) / kWordBytes; }
  Bitmap marks() const { return marks_; }
  bool IsUsed(Address address) const { return used_.Test(BitOf(address)); }
  bool IsMarked(Object object) const { return marks_.TestShared(BitOf(object.start())); }

  // Condemns what is not marked. No run may be open. With `sweeps_at_once`, nothing is allocated
  // before the sweep has ended.
  void EndMarking(size_t marked_bytes, bool sweeps_at_once);
  // Until the sweep begins.
  bool IsCondemned(Object object) const {
    return blocks_.state(BlockOf(object.start())) == BlockState::kUnswept &&
           !IsUsed(object.start());
  }
  // Frees a block or offers its holes to allocation, and clears its marks.
  void SweepNext();
  bool is_sweeping() const { return sweep_end_ < unswept_end_; }

  // For compaction. Fails unless the block has been swept, and no cursor is in it.
  bool TrySetAside(size_t block);
  bool IsSetAside(Address address) const { return StateAt(address) >= BlockState::kSetAside; }
  BlockState StateAt(Address address) const {
    return extent().Contains(address) ? blocks_.state(BlockOf(address)) : BlockState::kReleased;
  }
  void SetEvacuated(size_t block) { blocks_.info(block).state = BlockState::kEvacuated; }
  // Frees such a block if it is empty now, or else offers its holes again.
  void PutBack(size_t block);
  Range RangeOf(size_t block) const { return {base_ + block * kBlockBytes, kBlockBytes}; }
  // New objects are filled with no barrier, so the cards of each run go here when it is retired.
  void set_new_cards(CardSet* cards) { new_cards_ = cards; }

  // Calls `function(range)` for each stretch of objects.
  template <class Function>
  void ForEachStretch(Function function) const {
    used_.ForEachRun(0, BitOf(extent().end()), [&](size_t begin, size_t end) {
      function(Range::Between(AddressOfBit(begin), AddressOfBit(end)));
    });
  }

  // What finding the objects at `address` reads, other than the memory there.
  void PrefetchAround(Address address) const {
    Prefetch(address - kCacheLineBytes);
    for (const Bitmap bitmap : {used_, starts_}) {
      Prefetch(AddressOf(bitmap.words() + BitOf(address) / Bitmap::kBitsPerWord));
    }
  }

  // Calls `function(object)` for each object that overlaps `range`, other than in open runs.
  template <class Function>
  void ForEachObjectIn(Range range, Function function) const {
    const size_t end = BitOf(range.end());
    size_t bit = BitOf(range.begin);
    if (used_.Test(bit)) bit = StartOfObjectAt(bit);
    while ((bit = used_.FindSet(bit, end)) < end) {
      const Object object = Object::StartingAt(AddressOfBit(bit));
      bit += object.small_bytes() / kWordBytes;
      function(object);
    }
  }

 private:
  static constexpr size_t kNoBlock = ~size_t{0};
  // Finding the object on a card walks no further than one run, and each run costs a call.
  static constexpr size_t kRunBytes = 16 * kKiB;
  static constexpr size_t kShortRunBytes = 4 * kKiB;

  struct Cursor {
    Address free = 0;  // The rest of the current hole.
    Address hole_end = 0;
    size_t block = kNoBlock;  // No other cursor enters it.
    size_t next_to_sweep = 0;
  };

  Address AddressOfBit(size_t bit) const { return base_ + bit * kWordBytes; }
  size_t StartOfObjectAt(size_t bit) const;
  void EndRun(SizeClass size_class, Range filled, Address run_end);
  bool FindHoleInBlock(Cursor& cursor, size_t bytes) const;
  bool FindHoleInLaterBlock(Cursor& cursor, size_t bytes, size_t most_blocks);
  bool TakeFreeBlock(Cursor& cursor, Source source);
  bool IsOwned(size_t block) const;
  size_t CountUsedWords(size_t block) const;
  void PoisonCondemned(size_t block);

  Address base_;
  Bitmap used_;
  Bitmap marks_;
  Bitmap starts_;
  BlockPool blocks_;
  // Each thread's have cache lines to themselves.
  alignas(kCacheLineBytes) std::array<Cursor, CursorOf(kMostPromotingThreads, kTinyClass)> cursors_;
  size_t sweep_end_ = 0;  // No block from here on offers its holes.
  size_t unswept_end_ = 0;
  size_t search_blocks_ = SIZE_MAX;
  size_t reserved_blocks_ = 0;
  size_t occupied_bytes_ = 0;
  CardSet* new_cards_ = nullptr;
  bool poisons_;
};

}  // namespace tenure::internal

#endif  // TENURE_OLDGEN_OLD_SPACE_H_
