// Keeps to `pause_target`: when an incremental cycle begins, when it takes a step, and how big eden
// may be. It reads no clock: each call is given the time.
//
// A cycle begins as late as it safely can, and then works as much as fairness to the program
// allows, because what dies during it is kept and the barrier fires more often.
#ifndef TENURE_POLICY_PACER_H_
#define TENURE_POLICY_PACER_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "platform/address.h"
#include "platform/clock.h"

namespace tenure::internal {

class Pacer {
 public:
  // Zero is no target. One that the user has not given is looser for minor collections.
  Pacer(Duration target, bool is_given);

  bool enabled() const { return target_.count() != 0; }
  // The work that a step does between two looks at the clock.
  size_t quantum_bytes() const { return quantum_bytes_; }

  // A sweep this short is not worth handing to a helper, which takes another pause to end it.
  Duration time_to_keep_work() const { return target_ / 32; }

  // Around each pause in which something is collected. Donated time is not a pause.
  void BeginPause(Duration now);
  void EndPause(Duration now);
  Duration end_of_pause() const;
  // For a step of marking. Half way to an overrun, a big allocation pays for its share of the
  // cycle.
  Duration EndOfPauseFor(size_t bytes, size_t request_bytes) const;
  // Whether pauses have had more than their share of the time.
  bool is_in_debt() const { return credit_.count() < 0; }

  struct PauseTimes {
    Duration pause{};        // How long this one has taken.
    Duration since_minor{};  // Since the last call of AfterMinor.
  };
  // Both are zero with no target, and before the first such call.
  PauseTimes TimesAt(Duration now) const;

  size_t eden_cap() const { return eden_cap_; }
  // At the end of a pause's collection of a full eden.
  void AfterMinor(Duration now);

  // All sizes below are those of old and large space.
  void AfterMajor(size_t kept_bytes, size_t marked_bytes);
  // `trigger_bytes` is what Sizing wishes, and `limit_bytes` what the limit would hold.
  void SetGoals(size_t trigger_bytes, size_t limit_bytes);
  // Memory ran out at this size. The rest is taken to be lost to fragmentation.
  void NoteFull(size_t bytes);
  void NoteCompacted() { NoteFull(SIZE_MAX); }
  // How much more would fit.
  size_t RoomAt(size_t bytes) const { return Excess(capacity_bytes(), bytes); }
  // Whether there is room for the program to run beside a cycle.
  bool has_runway() const { return has_runway_; }
  bool IsCycleDue(size_t bytes) const { return bytes > start_bytes_; }
  bool IsCycleNear(size_t bytes) const {
    return bytes > kept_bytes_ + Excess(start_bytes_, kept_bytes_) / 2;
  }

  // How much entered while the last cycle marked.
  size_t grown_bytes() const { return grown_bytes_; }

  void BeginCycle(size_t bytes);
  // Whether the heap grows faster than marking gets through its work.
  bool IsBehind(size_t bytes, size_t marked_bytes) const;
  // For helpers that have run dry. Such a step is mostly short.
  bool MayFeedHelpers(Duration now) const;
  bool IsStepDue(size_t bytes, size_t marked_bytes, Duration now) const;
  // Whether the heap has grown so far during the cycle that every poll should take a step.
  bool IsUrgent(size_t bytes) const;
  // The same, for when the target has to give way.
  bool IsOverrun(size_t bytes) const;
  // `root_time` is how long the roots took to read, if the program has not run since.
  bool HasTimeForFinalMark(Duration time_left, bool needs_minor,
                           std::optional<Duration> root_time) const;
  // The least time that a final mark gets, after so many that have run out of it.
  Duration TimeForFinalMark(int failures) const;
  void EndMarking(size_t bytes_before, size_t bytes_after, size_t marked_bytes);

 private:
  size_t capacity_bytes() const { return Excess(limit_bytes_, unusable_bytes_); }
  size_t ExpectedLive(size_t bytes) const;
  void PlanStart();
  Duration CreditAt(Duration now) const;
  double ShareOfGrowthUsed(size_t bytes) const;

  const Duration target_;
  const Duration minor_target_;
  const size_t quantum_bytes_;
  const size_t max_eden_cap_;

  Duration pause_start_{};
  Duration last_pause_end_{};
  std::optional<Duration> last_minor_end_;
  Duration last_long_pause_end_{};
  Duration credit_{};  // Pause time that the program can spare, as of `last_pause_end_`.
  size_t eden_cap_;
  int short_minors_ = 0;

  size_t kept_bytes_ = 0;
  size_t live_bytes_ = 0;
  size_t trigger_bytes_ = 0;
  size_t limit_bytes_ = 0;
  size_t unusable_bytes_ = 0;
  double survival_ = 1;  // Of what entered between the last two major collections.
  std::optional<double> growth_per_marked_byte_;
  size_t start_bytes_ = 0;
  bool has_runway_ = false;

  // The forecast for the cycle that is under way.
  size_t base_bytes_ = 0;
  size_t grown_bytes_ = 0;  // Before `base_bytes_` was last set.
  size_t allowed_growth_bytes_ = 1;
  size_t expected_bytes_ = 1;
};

}  // namespace tenure::internal

#endif  // TENURE_POLICY_PACER_H_
