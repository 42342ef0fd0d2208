// Having the last word when the process exits normally.
#ifndef TENURE_PLATFORM_EXIT_H_
#define TENURE_PLATFORM_EXIT_H_

namespace tenure::internal {

// Sets the one function that an exit calls after the program's handlers and destructors. On macOS,
// those of static objects may come later. It may be called twice.
void SetExitHook(void (*hook)());

// The process's status will be this, whatever the program gives.
void FailAtExit(int status);

}  // namespace tenure::internal

#endif  // TENURE_PLATFORM_EXIT_H_
