// Times a collector's pauses from its hooks, and prints the figures when the program ends.
#ifndef BENCH_COMPARE_PAUSE_TIMER_H_
#define BENCH_COMPARE_PAUSE_TIMER_H_

#include <algorithm>
#include <cstdio>
#include <ctime>

namespace tenure::bench {

// It needs only the C library, so that an OCaml program can link it.
class PauseTimer {
 public:
  ~PauseTimer() { std::printf("pause_max_ms=%.3f\npause_total_ms=%.3f\n", max_ms_, total_ms_); }

  // Nested pauses count as one.
  void Begin() {
    if (depth_++ == 0) begin_ms_ = NowMs();
  }

  void End() {
    if (--depth_ != 0) return;
    const double pause_ms = NowMs() - begin_ms_;
    max_ms_ = std::max(max_ms_, pause_ms);
    total_ms_ += pause_ms;
  }

 private:
  static double NowMs() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
  }

  int depth_ = 0;
  double begin_ms_ = 0;
  double max_ms_ = 0;
  double total_ms_ = 0;
};

}  // namespace tenure::bench

#endif  // BENCH_COMPARE_PAUSE_TIMER_H_
