#include "oldgen/old_space.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "platform/dcheck.h"
#include "platform/poison.h"

namespace tenure::internal {
namespace {

constexpr size_t kBlockBits = kBlockBytes / kWordBytes;
constexpr size_t kBlockBitmapWords = kBlockBits / Bitmap::kBitsPerWord;

}  // namespace

size_t OldSpace::ReserveBlocksFor(size_t bytes) {
  if (bytes == 0) return 0;
  // Each cursor may end in a new block.
  return bytes / kSureFillBytes + SizeClassOf(bytes) + 1;
}

OldSpace::OldSpace(TenuredRange& range, Budget& budget, bool poisons)
    : base_(range.range().begin),
      used_(At(range.table(SideTables::kUsedWords))),
      marks_(At(range.table(SideTables::kMarkedWords))),
      starts_(At(range.table(SideTables::kStartWords))),
      blocks_(range, budget),
      poisons_(poisons) {}

bool OldSpace::Reserve(size_t count) {
  if (!blocks_.EnsureFree(count)) return false;
  reserved_blocks_ = count;
  return true;
}

Range OldSpace::ClaimAdjacent(size_t cursor_index, size_t bytes) {
  const Cursor& cursor = cursors_[cursor_index];
  const size_t room = cursor.hole_end - cursor.free;
  if (room < bytes) return {};
  const Range run{cursor.free, std::min(room, std::max(bytes, kRunBytes))};
  if (poisons_) AllowToSanitizer(run);
  return run;
}

Range OldSpace::ClaimInBlock(size_t cursor_index, size_t bytes) {
  return FindHoleInBlock(cursors_[cursor_index], bytes) ? ClaimAdjacent(cursor_index, bytes)
                                                        : Range{};
}

Range OldSpace::Claim(size_t cursor_index, size_t bytes, Source source) {
  Cursor& cursor = cursors_[cursor_index];
  if (source != Source::kWholeBlocks) {
    if (!FindHoleInBlock(cursor, bytes) && !FindHoleInLaterBlock(cursor, bytes, search_blocks_) &&
        !TakeFreeBlock(cursor, source) && !FindHoleInLaterBlock(cursor, bytes, SIZE_MAX)) {
      return {};
    }
  } else if (cursor.hole_end - cursor.free < bytes) {
    cursor.next_to_sweep = std::min(cursor.next_to_sweep, cursor.block);  // Come back for the rest.
    if (!TakeFreeBlock(cursor, source)) return {};
  }
  return ClaimAdjacent(cursor_index, bytes);
}

void OldSpace::Retire(SizeClass size_class, Range filled) {
  const Address run_end = std::min(cursors_[size_class].hole_end, filled.begin + 2 * kRunBytes);
  EndRun(size_class, filled, run_end);
}

void OldSpace::EndRun(SizeClass size_class, Range filled, Address run_end) {
  if (poisons_) ForbidToSanitizer({filled.end(), Excess(run_end, filled.end())});
  Fill(size_class, filled);
  CountFilled(filled.bytes);
}

void OldSpace::Fill(size_t cursor_index, Range filled) {
  if (filled.empty()) return;
  cursors_[cursor_index].free = filled.end();
  blocks_.info(BlockOf(filled.begin)).used_words += filled.bytes / kWordBytes;
  const size_t begin = BitOf(filled.begin);
  const size_t end = BitOf(filled.end());
  used_.SetRange(begin, end);
  starts_.ClearRange(begin, end);
  starts_.Set(begin);
  if (new_cards_ != nullptr) {
    new_cards_->Add(Range::Between(RoundDown(filled.begin, kCardBytes), filled.end()));
  }
}

void OldSpace::Lease(SizeClass size_class, Range run) {
  cursors_[size_class].free = run.end();
  used_.SetRange(BitOf(run.begin), BitOf(run.end()));
}

void OldSpace::EndLease(SizeClass size_class, Range run, Range filled) {
  used_.ClearRange(BitOf(filled.end()), BitOf(run.end()));
  const Address free = cursors_[size_class].free;
  EndRun(size_class, filled, run.end());
  if (free != run.end()) cursors_[size_class].free = free;  // Another lease has followed.
}

// Every other run that the cursor passes again is leased or filled, and so is no hole.
void OldSpace::Rewind(SizeClass size_class, Range run, Address top) {
  Cursor& cursor = cursors_[size_class];
  if (cursor.block != BlockOf(run.begin) || cursor.free <= run.end()) return;
  cursor.free = top;
  cursor.hole_end = run.end();
}

void OldSpace::Free(Object object) { Free(Range{object.start(), object.bytes()}); }

void OldSpace::Free(Range range) {
  const size_t words = used_.Count(BitOf(range.begin), BitOf(range.end()));
  occupied_bytes_ -= words * kWordBytes;
  blocks_.info(BlockOf(range.begin)).used_words -= words;
  used_.ClearRange(BitOf(range.begin), BitOf(range.end()));
}

bool OldSpace::FindHoleInBlock(Cursor& cursor, size_t bytes) const {
  if (cursor.hole_end - cursor.free >= bytes) return true;
  if (cursor.block == kNoBlock) return false;
  const size_t block_end = (cursor.block + 1) * kBlockBits;
  for (size_t end = BitOf(cursor.hole_end); end < block_end;) {
    const size_t begin = used_.FindClear(end, block_end);
    end = used_.FindSet(begin, block_end);
    cursor.free = AddressOfBit(begin);
    cursor.hole_end = AddressOfBit(end);
    if (cursor.hole_end - cursor.free >= bytes) return true;
  }
  return false;
}

bool OldSpace::FindHoleInLaterBlock(Cursor& cursor, size_t bytes, size_t most_blocks) {
  while (cursor.next_to_sweep < sweep_end_ && most_blocks != 0) {
    const size_t block = cursor.next_to_sweep++;
    if (blocks_.state(block) != BlockState::kSurvived || blocks_.info(block).is_inherited ||
        IsOwned(block)) {
      continue;
    }
    --most_blocks;
    cursor.block = block;
    cursor.free = cursor.hole_end = base_ + block * kBlockBytes;
    if (FindHoleInBlock(cursor, bytes)) return true;
  }
  // Smaller objects may still fit in the block that this search ended in.
  cursor = {.next_to_sweep = cursor.next_to_sweep};
  return false;
}

bool OldSpace::TakeFreeBlock(Cursor& cursor, Source source) {
  if (!blocks_.EnsureFree(source == Source::kUnreserved ? reserved_blocks_ + 1 : 1)) return false;
  cursor.block = blocks_.Take();
  cursor.free = base_ + cursor.block * kBlockBytes;
  cursor.hole_end = cursor.free + kBlockBytes;
  return true;
}

bool OldSpace::IsOwned(size_t block) const {
  return std::any_of(cursors_.begin(), cursors_.end(),
                     [&](const Cursor& cursor) { return cursor.block == block; });
}

void OldSpace::RestartSweep() {
  for (Cursor& cursor : cursors_) {
    const size_t block = std::exchange(cursor, {}).block;
    if (block == kNoBlock) continue;
    const size_t end = (block + 1) * kBlockBits;
    if (used_.FindSet(block * kBlockBits, end) == end) {
      blocks_.SetFree(block);
    } else {
      blocks_.SetSurvived(block);
    }
  }
  if (!is_sweeping()) sweep_end_ = unswept_end_ = blocks_.frontier();
}

bool OldSpace::TrySetAside(size_t block) {
  const BlockState state = blocks_.state(block);
  if ((state != BlockState::kSurvived && state != BlockState::kFilling) || IsOwned(block))
    return false;
  blocks_.info(block).state = BlockState::kSetAside;
  return true;
}

void OldSpace::PutBack(size_t block) {
  TENURE_DCHECK(blocks_.state(block) >= BlockState::kSetAside);
  TENURE_DCHECK(blocks_.info(block).used_words == CountUsedWords(block));
  const size_t end = (block + 1) * kBlockBits;
  for (size_t bit = block * kBlockBits; poisons_ && (bit = used_.FindClear(bit, end)) < end;) {
    const Range hole = Range::Between(AddressOfBit(bit), AddressOfBit(used_.FindSet(bit, end)));
    AllowToSanitizer(hole);
    Poison(hole);
    bit = BitOf(hole.end());
  }
  blocks_.info(block).used_words == 0 ? blocks_.SetFree(block) : blocks_.SetSurvived(block);
}

size_t OldSpace::StartOfObjectAt(size_t bit) const {
  constexpr size_t kBits = Bitmap::kBitsPerWord;
  const auto known_starts = [&](size_t index) {
    const Word used = used_.words()[index];
    const Word follows_used = used << 1 | (index == 0 ? 0 : used_.words()[index - 1] >> 63);
    return used & (starts_.LoadShared(index) | ~follows_used);
  };
  size_t index = bit / kBits;
  Word known = known_starts(index) & ~Word{0} >> (kBits - 1 - bit % kBits);
  while (known == 0) known = known_starts(--index);

  size_t start = index * kBits + std::bit_width(known) - 1;
  while (true) {
    const size_t next = start + Object::StartingAt(AddressOfBit(start)).small_bytes() / kWordBytes;
    if (next > bit) return start;
    Bitmap(starts_).SetOrLose(next);  // Only a cache.
    start = next;
  }
}

void OldSpace::PoisonCondemned(size_t block) {
  Word dead[kBlockBitmapWords];
  for (size_t i = 0, index = block * kBlockBitmapWords; i < kBlockBitmapWords; ++i, ++index) {
    dead[i] = marks_.words()[index] & ~used_.words()[index];
  }
  Bitmap(dead).ForEachRun(0, kBlockBits, [&](size_t begin, size_t end) {
    Poison({AddressOfBit(block * kBlockBits + begin), (end - begin) * kWordBytes});
  });
}

void OldSpace::EndMarking(size_t marked_bytes, bool sweeps_at_once) {
  // Cursors that stay where they are leave dead objects alone for a while.
  for (Cursor& cursor : cursors_) {
    if (!poisons_ || !sweeps_at_once) cursor = {};
    cursor.next_to_sweep = 0;
  }
  sweep_end_ = 0;
  unswept_end_ = blocks_.frontier();
  for (size_t block = 0; block < unswept_end_; ++block) {
    if (blocks_.InUse(block)) blocks_.SetUnswept(block);
  }
  std::swap(used_, marks_);
  occupied_bytes_ = marked_bytes;
}

// Most words of the bitmap are all set or all clear.
size_t OldSpace::CountUsedWords(size_t block) const {
  size_t count = 0;
  for (const Word bits : std::span(used_.words() + block * kBlockBitmapWords, kBlockBitmapWords)) {
    count += bits + 1 > 1 ? std::popcount(bits) : bits & Bitmap::kBitsPerWord;
  }
  return count;
}

void OldSpace::SetInherited(bool is_inherited) {
  for (size_t block = 0; block < blocks_.frontier(); ++block) {
    if (blocks_.InUse(block)) blocks_.info(block).is_inherited = is_inherited;
  }
}

void OldSpace::SweepNext() {
  const size_t block = sweep_end_++;
  if (blocks_.state(block) != BlockState::kUnswept) return;
  if (poisons_) PoisonCondemned(block);
  BlockInfo& info = blocks_.info(block);
  info.used_words = CountUsedWords(block);
  // Copying a block that is three quarters empty costs little more than a new one.
  info.is_inherited = info.is_inherited && info.used_words > kBlockBits / 4;
  if (info.used_words != 0 || IsOwned(block)) {
    blocks_.SetSurvived(block);
  } else {
    blocks_.SetFree(block);
  }
  std::fill_n(marks_.words() + block * kBlockBitmapWords, kBlockBitmapWords, 0);
}

}  // namespace tenure::internal
