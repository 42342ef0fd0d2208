// Reports what collections have found: to the statistics, the log, Sizing and the pacer.
#ifndef TENURE_COLLECTOR_LEDGER_H_
#define TENURE_COLLECTOR_LEDGER_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "collector/parts.h"
#include "platform/clock.h"
#include "policy/sizing.h"
#include "policy/trigger.h"
#include "tenure/stats.h"

namespace tenure::internal {

class Ledger {
 public:
  Ledger(const Parts& heap, bool logs);

  void CountMinor();
  // For one whose sweep has ended. `outcome` has what only the trace could know, and what it kept.
  void CountMajor(MajorOutcome outcome, Cause cause);
  // After a major collection, or a change of the limit.
  void SetGoals();
  void Log(const char* kind, Cause cause, Duration time, const Stats& before) const;

  // Time that the program offers counts twice, so an idle program's heap ages sooner.
  void NoteIdleTime(Duration time);
  // Since the last major collection.
  Age AgeAt(std::optional<Duration> now) const;
  bool has_new_finalizers() const {
    return heap_.roots.finalizers().watched_count() > finalizers_at_major_;
  }
  size_t bytes_since_minor() const { return heap_.stats.allocated_bytes - allocated_at_minor_; }

 private:
  const Parts& heap_;
  const bool logs_;
  uint64_t allocated_at_minor_ = 0;
  uint64_t allocated_at_major_ = 0;
  Duration time_of_major_;
  Duration idle_time_{};
  size_t finalizers_at_major_ = 0;
};

}  // namespace tenure::internal

#endif  // TENURE_COLLECTOR_LEDGER_H_
