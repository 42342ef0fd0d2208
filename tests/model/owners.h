// The objects that have a release hook, and the native memory that each owns.
#ifndef TENURE_TESTS_MODEL_OWNERS_H_
#define TENURE_TESTS_MODEL_OWNERS_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "tenure/heap.h"
#include "tests/model/graph.h"
#include "tests/model/native_slots.h"

namespace tenure::model {

class Owners {
 public:
  // It must outlive the heap, whose destructor releases what is left.
  ~Owners();

  void Add(Node& node, std::unique_ptr<NativeSlots> native);
  void SetExternalBytes(Mutator& mutator, const Node& node, size_t bytes);

  // A ReleaseCallback for types that begin with Traced.
  static size_t Release(void* object, void* owners);

  // For after a major collection and its comparison.
  void ExpectOnlyReachable() const;

  size_t external_bytes() const { return external_bytes_; }
  uint64_t releases() const { return releases_; }

 private:
  struct Owner {
    Node* node;
    uint64_t serial;
    std::unique_ptr<NativeSlots> native;
    size_t external_bytes;
  };

  absl::flat_hash_map<const NativeSlots*, Owner> owners_;
  size_t external_bytes_ = 0;
  uint64_t releases_ = 0;
};

}  // namespace tenure::model

#endif  // TENURE_TESTS_MODEL_OWNERS_H_
