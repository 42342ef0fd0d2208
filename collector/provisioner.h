// Moves idle memory between the spaces, and back to the OS.
#ifndef TENURE_COLLECTOR_PROVISIONER_H_
#define TENURE_COLLECTOR_PROVISIONER_H_

#include <cstddef>

#include "collector/spaces.h"

namespace tenure::internal {

class Provisioner {
 public:
  explicit Provisioner(Spaces& spaces) : spaces_(spaces) {}

  // What the nursery and its reserve could have, if `withheld_bytes` are left for others.
  size_t NurseryAllowance(size_t withheld_bytes) const;
  // These two take other spaces' idle memory if they must.
  bool Resize(Area& area, size_t bytes);
  bool ReserveForPromoting(size_t bytes);

  // Gives idle memory back to the OS until `bytes` of the budget are available, or none is idle.
  void MakeAvailable(size_t bytes);
  size_t idle_bytes() const;
  // Gives back idle memory beyond `kept_bytes`.
  void ReleaseIdle(size_t kept_bytes);
  // Gives back all of it, the helpers' lists, and the empty pages of the nursery and the tables.
  void ReleaseAllIdle();

 private:
  Spaces& spaces_;
};

}  // namespace tenure::internal

#endif  // TENURE_COLLECTOR_PROVISIONER_H_
