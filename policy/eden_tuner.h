// Adapts eden to the program: its size, whether survivors age, and whether to use it at all.
#ifndef TENURE_POLICY_EDEN_TUNER_H_
#define TENURE_POLICY_EDEN_TUNER_H_

#include <algorithm>
#include <cstddef>
#include <optional>

#include "platform/address.h"
#include "platform/clock.h"

namespace tenure::internal {

// It fits in the L2 cache, and keeps a small heap small.
inline constexpr size_t kMinEdenBytes = 512 * kKiB;
// About a core's share of the L3 cache. Up to here, growing costs the program little.
inline constexpr size_t kBigEdenBytes = 8 * kMiB;
// Past the whole L3 cache, every allocation waits for memory.
inline constexpr size_t kMaxEdenBytes = 32 * kMiB;

// Where no limit is given, memory is traded for time: 1% more of it has to save this part of 1%.
inline constexpr double kPriceOfMemory = 0.25;

// What a collection of a full eden saw.
struct MinorOutcome {
  size_t eden_bytes = 0;
  size_t eden_survivor_bytes = 0;
  size_t aged_bytes = 0;  // Survivors of the collection before, and how many survived again.
  size_t aged_survivor_bytes = 0;
  size_t roots = 0;
  size_t stack_words = 0;
  size_t pinned_objects = 0;
  size_t cards = 0;
  size_t native_slots = 0;       // Of the buffers that old objects have had traced whole.
  bool starves_program = false;  // Pauses have been taking more than their share of the time.
  // How long it took, and how long it is since the last ended. Zero where the clock may decide
  // nothing.
  Duration time{};
  Duration interval{};
};

// What else decides eden's size.
struct EdenTerms {
  size_t max_bytes = 0;
  // The rest of the heap, beside which eden's memory is weighed. Absent if memory has been offered.
  std::optional<size_t> other_bytes;
  double aged_survival = 0;  // See AgeingTuner.
};

// Ageing pays while it lets a fair share of the survivors die young. Otherwise it only copies them
// twice, and it is tried again now and then.
class AgeingTuner {
 public:
  bool ages() const { return pause_left_ == 0; }
  // The share of one collection's survivors that survived the next, when that was last seen.
  double survival() const { return survival_; }
  void AfterMinor(const MinorOutcome& outcome);

 private:
  double survival_ = 0;
  size_t pause_ = 0;  // In collections.
  size_t pause_left_ = 0;
  size_t aged_bytes_ = 0;  // A small eden takes several collections to give a sample.
  size_t aged_survivor_bytes_ = 0;
};

// Eden doubles for as long as the time that this saves is worth the memory, and goes back to the
// cache when next to nothing survives. While nearly everything survives, copying is pure cost:
// objects are then allocated old, and a small eden is sampled to notice when that ends.
class EdenTuner {
 public:
  size_t eden_bytes(size_t max_bytes) const;
  bool allocates_old() const { return old_bytes_left_ != 0; }

  void AfterMinor(const MinorOutcome& outcome, const EdenTerms& terms);
  // Returns true when it is time for a sample.
  bool AfterAllocatingOld(size_t bytes, size_t max_bytes);

 private:
  // Costs are summed over a few collections, since one alone depends on where it fell.
  struct Window {
    size_t collections = 0;
    size_t eden_bytes = 0;
    size_t survivor_work_bytes = 0;
    size_t fixed_work_bytes = 0;  // What a collection costs whatever eden's size.
    Duration time{};
    Duration interval{};
  };

  void AdaptSize(const Window& window, const EdenTerms& terms);

  size_t size_ = kMinEdenBytes;
  Window window_;
  double saving_ = 0;  // The share of the time that doubling eden would save.
  size_t oversized_windows_ = 0;
  size_t windows_to_shrink_ = 1;
  bool has_shrunk_ = false;
  size_t quiet_windows_ = 0;

  size_t high_streak_bytes_ = 0;
  size_t patience_bytes_ = 0;  // How long a streak of high survival has to be.
  size_t old_period_ = 0;      // Not zero while eden is only sampled.
  size_t old_bytes_left_ = 0;
  size_t old_bytes_since_full_sample_ = 0;
  bool samples_in_full_ = false;
};

}  // namespace tenure::internal

#endif  // TENURE_POLICY_EDEN_TUNER_H_
