#include "policy/eden_tuner.h"

#include <algorithm>
#include <utility>

namespace tenure::internal {
namespace {

// About a thousand objects. Fewer would decide by chance.
constexpr size_t kLeastAgeingSampleBytes = 32 * kKiB;
// Each trial of ageing copies the survivors twice, so trials come to be this many collections
// apart.
constexpr size_t kLongestAgeingPause = 64;

// Above this, copying an object costs more than marking and sweeping it would.
constexpr double kHighSurvival = 0.7;
// Work is in bytes copied. These take about as long as that many.
constexpr size_t kRootWorkBytes = 4;
constexpr size_t kStackWordWorkBytes = 1;
constexpr size_t kPinnedWorkBytes = 64;
constexpr size_t kCardWorkBytes = 64;
constexpr size_t kNativeSlotsPerWorkByte = 2;  // They are read in a row, and most are old.
// Work for each byte allocated. Copying is ten times as slow as allocating, so the first is some
// 15% of that, and worth leaving the cache for. The second is 2%, and is not.
constexpr double kNotableWork = 0.015;
constexpr double kNegligibleWork = 0.002;
// One collection's work depends on where it fell, and a quiet stretch may only be a phase.
constexpr size_t kWindowCollections = 4;
constexpr size_t kWindowBytes = 16 * kMiB;  // Fewer collections will do, if they have seen this.
constexpr double kSmoothedWindows = 4;
constexpr size_t kQuietWindowsToShrink = 32;
constexpr size_t kMostWindowsToShrink = 1024;
// Up to here memory is no concern, so eden grows on any notable work, and in big steps.
constexpr size_t kCheapEdenBytes = 4 * kMiB;
constexpr size_t kGrowthFactor = 4;
// What growing has to save even where memory is free, for the cache that it costs.
constexpr double kLeastSaving = 0.01;
// With no clock: the work of one byte takes as long as most programs take to allocate this many.
constexpr double kBytesPerWork = 2;

// Between two samples of eden. A sample then copies from an eighth to under 1% of what is
// allocated.
constexpr size_t kFirstOldPeriodBytes = 4 * kMiB;
constexpr size_t kLongestOldPeriodBytes = 64 * kMiB;
// Samples come further apart as such buffers grow, so filling one takes linear time.
constexpr size_t kPeriodsPerNativeWork = 128;
// Objects may outlive a small eden and still die in a big one. Finding out copies a big eden, so
// it is done once for this many of them.
constexpr size_t kEdensPerFullSample = 64;
constexpr size_t kMostTriedBytes = 2 * kBigEdenBytes;

double Share(size_t part, size_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<size_t>(whole, 1));
}

size_t FullSampleBytes(size_t max_bytes) { return std::min(kMostTriedBytes, max_bytes); }

// The share of the time that doubling an eden of `bytes` has to save. Its halves grow with it.
double PriceOfDoubling(size_t bytes, const EdenTerms& terms) {
  const size_t extra_bytes = bytes + bytes / 2;
  if (!terms.other_bytes) return kLeastSaving;
  return std::max(kPriceOfMemory * Share(extra_bytes, *terms.other_bytes + extra_bytes),
                  kLeastSaving);
}

}  // namespace

void AgeingTuner::AfterMinor(const MinorOutcome& outcome) {
  aged_bytes_ += outcome.aged_bytes;
  aged_survivor_bytes_ += outcome.aged_survivor_bytes;
  if (aged_bytes_ >= kLeastAgeingSampleBytes) {
    survival_ = Share(aged_survivor_bytes_, aged_bytes_);
    const bool pays = survival_ < kHighSurvival;
    pause_left_ = pause_ = pays ? 0 : std::clamp<size_t>(2 * pause_, 2, kLongestAgeingPause);
    aged_bytes_ = aged_survivor_bytes_ = 0;
  } else if (pause_left_ != 0) {
    --pause_left_;
  }
}

size_t EdenTuner::eden_bytes(size_t max_bytes) const {
  if (samples_in_full_) return FullSampleBytes(max_bytes);
  return old_period_ != 0 ? kMinEdenBytes : std::min(size_, max_bytes);
}

void EdenTuner::AfterMinor(const MinorOutcome& outcome, const EdenTerms& terms) {
  const bool was_full_sample = std::exchange(samples_in_full_, false);
  // A store into a native buffer has all of it traced, however little survives.
  const size_t native_work_bytes = outcome.native_slots / kNativeSlotsPerWorkByte;
  if (Share(outcome.eden_survivor_bytes + native_work_bytes, outcome.eden_bytes) > kHighSurvival) {
    // A bigger eden may yet outlast these objects, the more likely if such a burst has ended
    // before.
    const size_t most_tried_bytes =
        std::min(terms.max_bytes, patience_bytes_ != 0 ? kMostTriedBytes : kBigEdenBytes);
    if (old_period_ == 0 && size_ < most_tried_bytes) {
      size_ = std::min(kGrowthFactor * size_, most_tried_bytes);
      window_ = {};
      return;
    }
    high_streak_bytes_ += outcome.eden_bytes;
    if (high_streak_bytes_ < patience_bytes_ && !outcome.starves_program) return;
    old_period_ = std::clamp(2 * old_period_, kFirstOldPeriodBytes, kLongestOldPeriodBytes);
    old_bytes_left_ = std::max(old_period_, kPeriodsPerNativeWork * native_work_bytes);
    return;
  }
  if (was_full_sample) size_ = FullSampleBytes(terms.max_bytes);
  high_streak_bytes_ = 0;
  if (const size_t period = std::exchange(old_period_, 0); period != 0) {
    // A short burst of survivors is cheaper to copy than to switch for.
    patience_bytes_ = period < kLongestOldPeriodBytes
                          ? std::min(2 * (patience_bytes_ + period), kLongestOldPeriodBytes)
                          : 0;
    return;  // A sample says nothing about `size_`.
  }

  window_.eden_bytes += outcome.eden_bytes;
  window_.survivor_work_bytes += outcome.eden_survivor_bytes + outcome.cards * kCardWorkBytes;
  window_.fixed_work_bytes += native_work_bytes + outcome.roots * kRootWorkBytes +
                              outcome.stack_words * kStackWordWorkBytes +
                              outcome.pinned_objects * kPinnedWorkBytes;
  window_.time += outcome.time;
  window_.interval += outcome.interval;
  if (++window_.collections == kWindowCollections ||
      (window_.collections > 1 && window_.eden_bytes >= kWindowBytes))
    AdaptSize(std::exchange(window_, {}), terms);
}

// An eden of twice the size would copy the same from its newer half. From the other it would copy
// only what survives two collections now, and ageing shows how much that is. So no size needs a
// trial.
void EdenTuner::AdaptSize(const Window& window, const EdenTerms& terms) {
  const size_t work_bytes = window.survivor_work_bytes + window.fixed_work_bytes;
  const double work = Share(work_bytes, window.eden_bytes);
  const double time_share = window.interval.count() != 0
                                ? Share(window.time.count(), window.interval.count())
                                : work / (work + 1 / kBytesPerWork);
  const double lasting = terms.aged_survival * Share(window.survivor_work_bytes, work_bytes);
  // Survivors come in bursts, so what one window shows counts for little.
  saving_ += (time_share * (1 - lasting) / 2 - saving_) / kSmoothedWindows;
  const size_t size = std::min(size_, terms.max_bytes);

  const bool is_oversized =
      size > kCheapEdenBytes && 4 * saving_ < PriceOfDoubling(size / 2, terms);
  oversized_windows_ = is_oversized ? oversized_windows_ + 1 : 0;
  quiet_windows_ = work < kNegligibleWork ? quiet_windows_ + 1 : 0;
  if (oversized_windows_ > windows_to_shrink_ || quiet_windows_ == kQuietWindowsToShrink) {
    size_ = std::max(size / 2, kMinEdenBytes);
    oversized_windows_ = quiet_windows_ = 0;
    has_shrunk_ = true;
    saving_ *= 2;
  } else if (work > kNotableWork && size < kCheapEdenBytes) {
    size_ = std::min(kGrowthFactor * size, kCheapEdenBytes);
  } else if (work > kNotableWork && size < terms.max_bytes &&
             saving_ > PriceOfDoubling(size, terms)) {
    size_ = 2 * size;
    saving_ /= 2;
    // Each change costs page faults, so one that is undone is put off for longer.
    if (std::exchange(has_shrunk_, false))
      windows_to_shrink_ = std::min(4 * windows_to_shrink_, kMostWindowsToShrink);
  }
}

bool EdenTuner::AfterAllocatingOld(size_t bytes, size_t max_bytes) {
  if (old_bytes_left_ == 0) return false;
  old_bytes_since_full_sample_ += bytes;
  old_bytes_left_ -= std::min(old_bytes_left_, bytes);
  if (old_bytes_left_ != 0) return false;
  samples_in_full_ =
      old_bytes_since_full_sample_ > kEdensPerFullSample * FullSampleBytes(max_bytes);
  if (samples_in_full_) old_bytes_since_full_sample_ = 0;
  return true;
}

}  // namespace tenure::internal
