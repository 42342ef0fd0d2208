// The workloads on the Boehm-Demers-Weiser collector, sized by its usual environment variables.
#include "bench/compare/boehm_allocator.h"
#include "bench/compare/pause_timer.h"
#include "bench/workloads/catalog.h"
#include "bench/workloads/plain_memory.h"

namespace tenure::bench {
namespace {

PauseTimer pauses;

void OnEvent(GC_EventType event) {
  if (event == GC_EVENT_START) {
    pauses.Begin();
    ForgetPointerFreeLists();
  } else if (event == GC_EVENT_END) {
    pauses.End();
  }
}

int Main(int argc, char** argv) {
  StartBoehm(OnEvent);
  return RunNamedWorkload<PlainMemory<BoehmAllocator>>(argc, argv);
}

}  // namespace
}  // namespace tenure::bench

int main(int argc, char** argv) { return tenure::bench::Main(argc, argv); }
