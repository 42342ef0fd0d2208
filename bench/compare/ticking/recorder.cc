#include "bench/compare/ticking/recorder.h"

#include <algorithm>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace {

// That many ticks take a few microseconds at most, so a gap of kShortestPauseNs is not the
// program's own work. latency/recording.py has the same threshold.
constexpr int kTicksPerReading = 64;
constexpr int64_t kShortestPauseNs = 50'000;

// The CPU clock is a system call, so it is read only after a pause and at this interval. Between
// readings the thread is taken to be running, since it has seen no gap.
constexpr int64_t kCpuReadingIntervalNs = 250'000;

struct Instant {
  int64_t wall_ns, cpu_ns;
};

Instant start, last_cpu_reading;
int64_t last_wall_ns;

// In malloc's memory, which no collector scans, and printed last, clear of HotSpot's log.
FILE* pauses;
char* pauses_text;
size_t pauses_length;

int64_t Now(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

void ReadBothClocks() {
  last_cpu_reading.wall_ns = last_wall_ns = Now(CLOCK_MONOTONIC);
  last_cpu_reading.cpu_ns = Now(CLOCK_THREAD_CPUTIME_ID);
}

void RecordPause(int64_t length_ns, int64_t cpu_end_ns) {
  const int64_t cpu_start_ns =
      std::min(cpu_end_ns, last_cpu_reading.cpu_ns + last_wall_ns - last_cpu_reading.wall_ns);
  std::fprintf(pauses, "%" PRId64 ":%" PRId64 ":%" PRId64 ":%" PRId64 ",",
               last_wall_ns - start.wall_ns, length_ns, cpu_start_ns - start.cpu_ns,
               std::min(length_ns, cpu_end_ns - cpu_start_ns));
}

}  // namespace

void StartRecording() {
  pauses = open_memstream(&pauses_text, &pauses_length);
  if (pauses == nullptr) std::abort();
  ReadBothClocks();
  start = last_cpu_reading;
}

int ReadClock() {
  const int64_t wall_ns = Now(CLOCK_MONOTONIC);
  const int64_t gap_ns = wall_ns - last_wall_ns;
  if (gap_ns >= kShortestPauseNs || wall_ns - last_cpu_reading.wall_ns >= kCpuReadingIntervalNs) {
    const int64_t cpu_ns = Now(CLOCK_THREAD_CPUTIME_ID);
    if (gap_ns >= kShortestPauseNs) RecordPause(gap_ns, cpu_ns);
    last_cpu_reading = {wall_ns, cpu_ns};
  }
  last_wall_ns = wall_ns;
  return kTicksPerReading;
}

void FinishRecording() {
  ReadClock();
  ReadBothClocks();
  if (std::fclose(pauses) != 0) std::abort();
  std::printf("run_ns=%" PRId64 ":%" PRId64 "\npauses_ns=%s\n", last_wall_ns - start.wall_ns,
              last_cpu_reading.cpu_ns - start.cpu_ns, pauses_text);
  std::fflush(stdout);
  std::free(pauses_text);
}
