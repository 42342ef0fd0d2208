// The native methods of Ticks.java. They use neither of JNI's arguments, and so need no jni.h.
#include "bench/compare/ticking/recorder.h"

// NOLINTBEGIN(readability-identifier-naming): JNI decides the names.
extern "C" void Java_Ticks_startRecording(void*, void*) { StartRecording(); }
extern "C" int Java_Ticks_readClock(void*, void*) { return ReadClock(); }
extern "C" void Java_Ticks_finishRecording(void*, void*) { FinishRecording(); }
// NOLINTEND(readability-identifier-naming)
