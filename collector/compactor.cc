#include "collector/compactor.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "collector/conservative_roots.h"
#include "oldgen/card_scanner.h"
#include "platform/dcheck.h"

namespace tenure::internal {
namespace {

// A round needs room for its copies, and a full heap has little. Each frees more than it took, by a
// seventh at the least, so this many are enough to go from one block to thousands.
constexpr int kMostRounds = 64;
// Nanoseconds in a pause: to copy a byte and scan the copy, and for a card's cache misses.
constexpr size_t kByteCost = 3;
constexpr size_t kCardCost = 200;

// Lets compaction have all of the budget.
class ReserveLoan {
 public:
  explicit ReserveLoan(Budget& budget)
      : budget_(budget), held_back_(budget.held_back()), reserve_(budget.reserve()) {
    budget.set_held_back(0);
    budget.set_reserve(0);
  }
  ~ReserveLoan() {
    budget_.set_held_back(held_back_);
    budget_.set_reserve(reserve_);
  }
  ReserveLoan(const ReserveLoan&) = delete;
  ReserveLoan& operator=(const ReserveLoan&) = delete;

 private:
  Budget& budget_;
  const size_t held_back_;
  const size_t reserve_;
};

}  // namespace

Compactor::Compactor(const Parts& heap)
    : heap_(heap), spaces_(heap.spaces), blocks_(spaces_.types, spaces_.old, heap.roots) {}

bool Compactor::Nominate(Effort effort) {
  if (!spaces_.blueprint.compacts) return false;
  const OldSpace& old = spaces_.old;
  const std::optional<CompactionGoal> goal =
      PlanCompaction(spaces_.always_compacts ? Effort::kStress : effort,
                     {.live_bytes = old.occupied_bytes(),
                      .hole_bytes = old.hole_bytes(),
                      .bypassed_bytes = spaces_.bypassed_hole_bytes,
                      .extent_bytes = old.extent().bytes},
                     heap_.sizing);
  if (!goal) return false;
  goal_ = *goal;
  blocks_.Nominate(static_cast<size_t>(goal_.most_density * kBlockBytes),
                   goal_.extent_bytes / kBlockBytes);
  return blocks_.has_nominees();
}

bool Compactor::Choose(Slice slice) {
  while (blocks_.has_nominees() && blocks_.live_bytes() < goal_.most_moved_bytes) {
    if (slice.Spend(blocks_.ExamineNext(!goal_.splits_blocks)) && blocks_.has_nominees())
      return false;
  }
  blocks_.DropNominees();
  if (blocks_.gain_bytes() < goal_.least_gain_bytes) blocks_.Clear();
  return true;
}

size_t Compactor::CompactNow(Effort effort) {
  TENURE_DCHECK(!spaces_.is_compacting && !spaces_.mod_union.is_open());
  TENURE_DCHECK(!spaces_.blueprint.has_eden || spaces_.nursery.fresh_bytes() == 0);
  const size_t blocks_before = spaces_.old.blocks().in_use_count();
  const int rounds = effort == Effort::kRoutine || spaces_.always_compacts ? 1 : kMostRounds;
  for (int round = 0; round < rounds && CompactOnce(effort); ++round) {
    // So that the next round's copies go to the lowest blocks, free or released.
    if (rounds > 1 && spaces_.old.extent().bytes > goal_.extent_bytes) spaces_.old.ReleaseDownTo(0);
  }
  return Excess(blocks_before, spaces_.old.blocks().in_use_count()) * kBlockBytes;
}

// Returns whether it freed a block.
bool Compactor::CompactOnce(Effort effort) {
  if (!Nominate(effort)) return false;
  const Timeline::Phase phase(heap_.timeline, "compact");
  const Checker::CallbackScope scope(heap_.checker);
  const ReserveLoan loan(spaces_.budget);
  Choose({heap_.clock, Duration::max(), 0});
  const size_t moved_bytes = Move([&](Mover& mover) {
    for (bool has_room = true; has_room && blocks_.size() != 0; blocks_.Pop()) {
      has_room = mover.Evacuate(blocks_.next());
    }
  });
  size_t freed_blocks = 0;
  if (moved_bytes != 0) {
    SlotUpdater updater(spaces_.encoding, spaces_.old, nullptr);
    for (SlotWalk walk(spaces_.old, spaces_.large); !walk.is_done();) {
      walk.Step(spaces_.types, spaces_.old, updater);
    }
    ForEachObjectPackedIn(spaces_.nursery.survivors().used(),
                          [&](Object object) { VisitObject(spaces_.types, object, updater); });
    freed_blocks = FinishMoving();
  }
  blocks_.Clear();
  return freed_blocks != 0;
}

size_t Compactor::Move(absl::FunctionRef<void(Mover&)> evacuate) {
  spaces_.slot_log.ReplaceByCards();
  const PinnedOld pinned(spaces_, heap_.roots);
  const auto record = [&](Range copies) { spaces_.RecordYoungReferences(copies); };
  const auto follow = [&](Object original, Object copy) {
    if (spaces_.types.spec(copy.type()).trace != nullptr)
      spaces_.native_stores.owners().Rename(original.start(), copy.start());
    if (BarrierChecker* barriers = heap_.checker.barriers()) barriers->NoteMoved(original, copy);
  };
  Mover mover(spaces_.types, spaces_.old, heap_.roots, {follow, record});
  evacuate(mover);
  const size_t moved_bytes = mover.Finish();
  heap_.stats.copied_bytes += moved_bytes;
  return moved_bytes;
}

size_t Compactor::FinishMoving() {
  SlotUpdater updater(spaces_.encoding, spaces_.old, nullptr);
  VisitorTracer tracer(updater);
  heap_.roots.TraceAll(tracer);
  TracePinnedFields(spaces_, tracer);
  const auto is_young = [&](Address reference) { return spaces_.nursery.IsYoung(reference); };
  heap_.roots.Follow(Relocation(spaces_.encoding, spaces_.old, is_young));
  heap_.stats.roots_visited += tracer.slots_visited();
  heap_.pacer.NoteCompacted();
  const size_t freed_blocks = blocks_.PutBackTaken();
  spaces_.footprint_after_major =
      std::min(spaces_.footprint_after_major, spaces_.footprint_bytes());
  return freed_blocks;
}

bool Compactor::Begin() {
  TENURE_DCHECK(!spaces_.is_compacting && spaces_.changed_cards.empty());
  if (!Nominate(Effort::kRoutine) ||
      !remembered_.Begin(spaces_.old.extent().begin, spaces_.old.blocks().frontier())) {
    blocks_.Clear();
    return false;
  }
  spaces_.is_compacting = true;
  spaces_.old.set_new_cards(&spaces_.changed_cards);
  return true;
}

void Compactor::End() {
  blocks_.Clear();
  remembered_.Clear();
  walk_ = {};
  rescanned_bytes_ = 0;
  spaces_.changed_cards.Clear();
  spaces_.old.set_new_cards(nullptr);
  spaces_.is_compacting = false;
}

// A block that is chosen later will be walked to afresh.
void Compactor::Exempt(Address reference) {
  const Address start = Object::FromReference(reference).start();
  if (spaces_.old.IsSetAside(start)) remembered_.GiveUpOn(spaces_.old.BlockOf(start));
}

void Compactor::ScanChangedCards(size_t budget_bytes) {
  SlotUpdater updater(spaces_.encoding, spaces_.old, &remembered_);
  CardScanner scanner(spaces_.types, spaces_.old, spaces_.large, updater);
  spaces_.changed_cards.TakeSome(budget_bytes, [&](std::span<const Range> batch) {
    scanner.Scan(batch);
    for (const Range cards : batch) rescanned_bytes_ += cards.bytes;
  });
}

bool Compactor::Remember(Slice slice) {
  TENURE_DCHECK(spaces_.is_compacting);
  const Checker::CallbackScope scope(heap_.checker);
  if (blocks_.has_nominees()) {
    if (!Choose(slice)) return false;
    // The walk sees all that has changed so far.
    spaces_.changed_cards.Clear();
    if (!is_done()) walk_ = SlotWalk(spaces_.old, spaces_.large);
  }
  SlotUpdater updater(spaces_.encoding, spaces_.old, &remembered_);
  while (!walk_.is_done()) {
    if (slice.Spend(walk_.Step(spaces_.types, spaces_.old, updater))) return false;
  }
  while (!spaces_.changed_cards.empty()) {
    ScanChangedCards(slice.quantum_bytes);
    if (slice.Spend(slice.quantum_bytes)) break;
  }
  return spaces_.changed_cards.empty();
}

void Compactor::MoveSome(Slice slice) {
  TENURE_DCHECK(walk_.is_done() && !blocks_.has_nominees() && spaces_.nursery.fresh_bytes() == 0);
  const Checker::CallbackScope scope(heap_.checker);
  const ReserveLoan loan(spaces_.budget);
  while (!spaces_.changed_cards.empty()) ScanChangedCards(SIZE_MAX);

  // Every pause reads all the roots, so it moves for at least as long as that takes.
  Duration time_left = std::max(slice.end - heap_.clock.Now() - root_time_, root_time_);
  const size_t least_left = spaces_.always_compacts ? blocks_.size() / 2 : SIZE_MAX;
  bool has_room = true;
  Move([&](Mover& mover) {
    do {
      const size_t block = blocks_.next();
      blocks_.Pop();
      if (!remembered_.is_complete(block)) continue;
      time_left -= Duration(spaces_.old.blocks().info(block).used_words * kWordBytes * kByteCost +
                            remembered_.count(block) * kCardCost);
      has_room = remembered_.Gather(block) && mover.Evacuate(block);
    } while (has_room && blocks_.size() != 0 &&
             (time_left.count() > 0 || blocks_.size() > least_left));
  });

  SlotUpdater updater(spaces_.encoding, spaces_.old, nullptr);
  CardScanner scanner(spaces_.types, spaces_.old, spaces_.large, updater);
  remembered_.TakeGathered([&](std::span<const Range> batch) { scanner.Scan(batch); });
  // These are the copies, whose slots may point into blocks that move now or later.
  while (!spaces_.changed_cards.empty()) ScanChangedCards(SIZE_MAX);
  const Duration start = heap_.clock.Now();
  FinishMoving();
  root_time_ = heap_.clock.Now() - start;
  if (!has_room) blocks_.Clear();
}

}  // namespace tenure::internal
