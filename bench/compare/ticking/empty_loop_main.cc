// Records a loop that does nothing for two seconds. Its pauses are the machine's own.
#include <chrono>
#include <cstdio>

#include "bench/compare/ticking/recorder.h"

int main() {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  StartRecording();
  while (std::chrono::steady_clock::now() < end) ReadClock();
  FinishRecording();
  std::puts("checksum=0");
}
