// The `stress` option's schedule of collections.
#ifndef TENURE_HEAP_STRESS_H_
#define TENURE_HEAP_STRESS_H_

#include <cstdint>
#include <optional>
#include <random>

#include "tenure/mutator.h"

namespace tenure::internal {

class StressSchedule {
 public:
  StressSchedule(uint64_t period, uint64_t seed) : period_(period), left_(period), random_(seed) {}

  bool enabled() const { return period_ != 0; }

  // Counts an allocation, and says which collection should come before it.
  std::optional<Collection> Tick() {
    if (!enabled() || --left_ != 0) return std::nullopt;
    left_ = period_;
    // Mostly minor, so that objects have time to age and cards to stay dirty.
    return random_() % 8 == 0 ? Collection::kMajor : Collection::kMinor;
  }

  bool Toss() { return random_() % 2 == 0; }

 private:
  uint64_t period_;
  uint64_t left_;
  std::mt19937_64 random_;  // The standard fixes its output, so a seed replays anywhere.
};

}  // namespace tenure::internal

#endif  // TENURE_HEAP_STRESS_H_
