#include "tests/model/owners.h"

#include <cstddef>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tests/model/failure.h"

namespace tenure::model {

Owners::~Owners() {
  if (!owners_.empty()) Fail("destroying the heap did not run every release hook");
}

void Owners::Add(Node& node, std::unique_ptr<NativeSlots> native) {
  owners_.emplace(node.native, Owner{&node, node.serial, std::move(native), 0});
}

void Owners::SetExternalBytes(Mutator& mutator, const Node& node, size_t bytes) {
  const size_t change = bytes - std::exchange(owners_.at(node.native).external_bytes, bytes);
  external_bytes_ += change;
  mutator.AddExternalBytes(static_cast<ptrdiff_t>(change));
}

size_t Owners::Release(void* object, void* owners) {
  Owners& self = *static_cast<Owners*>(owners);
  const auto entry = self.owners_.extract(static_cast<Traced*>(object)->native);
  if (entry.empty()) Fail("a release hook ran twice, or on something that is not its object");
  const Owner& owner = entry.mapped();
  if (owner.node->serial == owner.serial) owner.node->released = true;
  ++self.releases_;
  self.external_bytes_ -= owner.external_bytes;
  return owner.external_bytes;
}

void Owners::ExpectOnlyReachable() const {
  for (const auto& [native, owner] : owners_) {
    if (owner.node->serial == owner.serial) continue;
    Fail(absl::StrCat("a major collection did not release the unreachable object ", owner.serial));
  }
}

}  // namespace tenure::model
