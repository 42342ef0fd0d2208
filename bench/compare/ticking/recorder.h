// Records pauses as one thread sees them: as gaps between its readings of the clock.
// The C++, OCaml and Java ports all call this, so it needs only the C library.
#ifndef BENCH_COMPARE_TICKING_RECORDER_H_
#define BENCH_COMPARE_TICKING_RECORDER_H_

extern "C" {

void StartRecording();

// Returns how many ticks to count before the next call.
int ReadClock();

// Prints `run_ns=WALL:CPU` and `pauses_ns=START:LENGTH:CPU_START:CPU_LENGTH,...`.
void FinishRecording();
}

#endif  // BENCH_COMPARE_TICKING_RECORDER_H_
