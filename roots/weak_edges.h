// The weak references and ephemerons that one collection has come across.
//
// An ephemeron whose key has not been reached waits in a hash table under the key's address, and
// reaching an object wakes those that wait for it. So chains take linear work in any order.
#ifndef TENURE_ROOTS_WEAK_EDGES_H_
#define TENURE_ROOTS_WEAK_EDGES_H_

#include <cstddef>
#include <cstdint>

#include "core/address.h"
#include "core/encoding.h"
#include "core/scratch_array.h"
#include "roots/late_trace.h"
#include "tenure/tracer.h"

namespace tenure::internal {

class WeakEdges {
 public:
  explicit WeakEdges(const Encoding& encoding) : encoding_(encoding) {}

  // For `owner`, see LateTrace. Fails when there is no memory: treat the edge as strong, this once.
  [[nodiscard]] bool Add(const WeakEdge& edge, Address owner);

  void NoteReached(Address reference) {
    if (waiting_ != 0) Wake(reference);
  }

  // Drains `trace`, keeping the values of ephemerons whose keys are live, until nothing changes.
  void TraceEphemerons(LateTrace& trace, const Liveness& liveness);

  // Clears or updates the edges of that kind. kAfterRevival does all that are left.
  void Settle(Clear when, LateTrace& trace, const Liveness& liveness);

  // Ends the collection, and returns its count of visits to edges.
  size_t Reset();

 private:
  using Link = uint32_t;  // One more than an index, or 0 for none.

  struct Entry {
    WeakEdge edge;
    Address owner;
    Address awaited;  // The key, while the entry is in the hash table.
    Link next;        // In a bucket, or among the ready.
    bool is_settled;
  };

  Link& BucketOf(Address key);
  void Push(Link& list, size_t index);
  void Wait(size_t index);
  bool GrowBuckets();
  void Wake(Address reference);

  const Encoding& encoding_;
  ScratchArray<Entry> entries_;
  ScratchArray<Link> buckets_;
  Link ready_ = 0;  // Ephemerons whose keys have been reached, and whose values have not been kept.
  size_t examined_ = 0;
  size_t waiting_ = 0;
  size_t visits_ = 0;
};

}  // namespace tenure::internal

#endif  // TENURE_ROOTS_WEAK_EDGES_H_
