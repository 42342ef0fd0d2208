// The non-moving space for objects that are too big to copy. Each has whole units of 1 KiB.
//
// An object takes the first gap that fits. Small survivors then gather at one end, and the gaps
// that big ones leave join up. Only the pages in use are committed, so a gap costs addresses alone.
#ifndef TENURE_OLDGEN_LARGE_SPACE_H_
#define TENURE_OLDGEN_LARGE_SPACE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "barrier/card_table.h"
#include "core/bitmap.h"
#include "core/budget.h"
#include "core/object.h"
#include "oldgen/tenured_range.h"
#include "platform/address.h"
#include "platform/threads.h"

namespace tenure::internal {

// Rounding up to this wastes at most a ninth, whatever the size of a page.
inline constexpr size_t kLargeUnitBytes = kKiB;

// The beginning of a large object's first unit. The payload follows, aligned to a card.
struct LargePrefix {
  LargePrefix* next;
  LargePrefix* next_grey;  // These three are the marker's.
  size_t scanned_bytes;
  uint64_t last_marking;  // The number of the last one that reached it, or that ended before it was
                          // made.
  size_t units;
  bool is_young;  // See LargeSpace::MakeYoung.
  size_t payload_bytes;
  Word header;

  static LargePrefix* Of(Object object) { return At<LargePrefix>(object.reference()) - 1; }
  Object object() const { return Object::StartingAt(AddressOf(&header)); }
};
static_assert(sizeof(LargePrefix) == kCardBytes);

class LargeSpace {
 public:
  // For `poisons`, see OldSpace.
  LargeSpace(TenuredRange& range, Budget& budget, bool poisons);

  // Every object is in this range.
  Range extent() const { return Span(0, frontier_ * page_units_); }
  size_t occupied_bytes() const { return used_units_ * kLargeUnitBytes; }
  // In committed pages that hold nothing.
  size_t idle_bytes() const { return (committed_pages_ - used_pages_) * page_bytes_; }

  // The most of the budget that allocating such an object can take.
  size_t CostOf(size_t payload_bytes) const;

  // The payload is zero. Fails if the budget, the address space or the OS refuses.
  std::optional<Object> Allocate(TypeId type, size_t payload_bytes);
  // Undoes the last Allocate, if nothing has been marked or swept since.
  void FreeNewest(Object object);

  // The next minor collection will free this new object, unless it reaches it. Until then it is
  // like any other, so this can be undone at any time. No marking may be under way.
  void MakeYoung(LargePrefix& prefix);
  // The references of all young ones are in this range.
  Range young_references() const { return young_references_; }
  bool IsYoung(Address reference) const {
    return young_references_.Contains(reference) &&
           LargePrefix::Of(Object::FromReference(reference))->is_young;
  }
  size_t young_bytes() const { return young_bytes_; }
  // Frees those that are still young, after `on_dead(object)`, or with none keeps them all.
  void EndYouth(std::optional<absl::FunctionRef<void(Object)>> on_dead);

  // The object whose units include `address`, which is in extent(), unless it is condemned.
  LargePrefix* Find(Address address) const;
  static Range MemoryOf(const LargePrefix& prefix) {
    return {AddressOf(&prefix), prefix.units * kLargeUnitBytes};
  }
  const LargePrefix* first() const { return objects_; }

  void BeginMarking() { ++marking_; }
  bool IsMarked(const LargePrefix& prefix) const {
    return RacyLoad(&prefix.last_marking) == marking_;
  }
  void Mark(LargePrefix& prefix) const {
    __atomic_store_n(&prefix.last_marking, marking_, __ATOMIC_RELAXED);
  }
  void Unmark(LargePrefix& prefix) const { prefix.last_marking = ended_marking_; }
  // Condemns what is not marked. It stays in the list, intact, until it is swept.
  void EndMarking();
  bool IsCondemned(const LargePrefix& prefix) const {
    return RacyLoad(&prefix.last_marking) < ended_marking_;
  }
  // Frees the next object if it is condemned.
  void SweepNext();
  bool is_sweeping() const { return unswept_ != nullptr; }

  // Gives idle pages back to the OS until no more than `bytes` of them are left.
  void ReleaseDownTo(size_t bytes);
  // How many other pages that has stepped over, in all.
  size_t release_steps() const { return release_steps_; }

 private:
  static constexpr size_t kSearchClasses = 128;  // Four to each doubling of a count of units.

  // Units and pages are numbered from the top of the range down. Arguments are in units.
  Range Span(size_t begin, size_t end) const {
    return range_.Span(kLargeEnd, begin * kLargeUnitBytes, end * kLargeUnitBytes);
  }
  size_t UnitOf(Address address) const {
    return (range_.range().end() - 1 - address) / kLargeUnitBytes;
  }
  size_t PagesUpTo(size_t end) const { return (end + page_units_ - 1) / page_units_; }
  size_t SideBytesPerPage() const {
    return page_bytes_ / kCardBytes + page_units_ * sizeof(uint32_t) + page_units_ / 8 + 1;
  }
  bool IsPageUsed(size_t page) const;
  // How many pages these free units would have to themselves.
  size_t OwnPages(size_t begin, size_t end) const;
  size_t& SearchFrom(size_t units);
  size_t FindFreeUnits(size_t from, size_t count) const;
  bool Commit(size_t begin, size_t end);
  void Free(const LargePrefix& prefix);
  void SearchAgainFrom(size_t unit);

  TenuredRange& range_;
  Budget& budget_;
  size_t page_bytes_;
  size_t page_units_;
  uint32_t* to_prefix_;  // How many units further on the object begins. See kGroupUnits.
  Bitmap used_;          // By unit.
  Bitmap committed_;     // The pages that may not be zero.
  LargePrefix* objects_ = nullptr;
  LargePrefix* first_young_ = nullptr;  // The oldest. The list is newest first.
  Range young_references_;
  size_t young_bytes_ = 0;
  LargePrefix** unswept_ = nullptr;
  uint64_t marking_ = 0;
  uint64_t ended_marking_ = 0;
  size_t units_before_sweep_ = 0;
  size_t frontier_ = 0;  // No page from here on is committed.
  size_t idle_end_ = 0;  // Nor idle, so each call of ReleaseDownTo goes on from the last.
  size_t release_steps_ = 0;
  // Where each class of sizes goes on searching, so that between two sweeps it passes a gap once.
  std::array<size_t, kSearchClasses> search_from_ = {};
  size_t used_units_ = 0;
  size_t used_pages_ = 0;
  size_t committed_pages_ = 0;
  bool poisons_;
};

}  // namespace tenure::internal

#endif  // TENURE_OLDGEN_LARGE_SPACE_H_
