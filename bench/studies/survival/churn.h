// A program with a chosen survival rate.
//
// With a nursery of H bytes, a share `survival` of the objects, picked at random, each live while
// the next H bytes are allocated. The rest die at once. So at every moment, and whatever the mode,
// the live data is L = survival * H.
#ifndef BENCH_STUDIES_SURVIVAL_CHURN_H_
#define BENCH_STUDIES_SURVIVAL_CHURN_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tenure/heap.h"

namespace tenure::studies {

struct ChurnSpec {
  Mode mode = Mode::kGenerational;
  size_t nursery_bytes = 0;
  double survival = 0;
  size_t object_bytes = 32;  // With the header: a multiple of 8, from 16 to kMaxObjectBytes.
  double mutation = 0;       // Stores into an old object, per allocation. At most 1.
  size_t cluster = 1;        // Survivors come in runs of this many neighbours.
};

// Anything bigger is a large object, which is never copied.
inline constexpr size_t kMaxObjectBytes = 8184;

class Churn {
 public:
  // Returns it in its steady state. Where `options` have no limit, `marksweep` gets the memory of
  // two halves.
  static absl::StatusOr<std::unique_ptr<Churn>> Create(const ChurnSpec& spec, Options options);

  // Allocates H bytes. Returns false if the heap is out of memory.
  bool Lap();
  size_t objects_per_lap() const { return fates_.size(); }

  // The heap's counts since Create returned. Peaks and percentiles include what came before.
  Stats stats() const;

  // L / H, from the bytes that the heap copied or marked. Empty until it has collected.
  std::optional<double> CountedSurvival() const;

  // Fails if that is not the survival that was asked for.
  absl::Status CheckSurvival() const;

 private:
  struct Cell;
  struct OldSlots;

  Churn(const ChurnSpec& spec, std::unique_ptr<Heap> heap);
  bool WarmUp();
  template <bool kMutates, class Length>
  bool LapOf(Length length);

  const ChurnSpec spec_;
  const std::unique_ptr<Heap> heap_;
  std::vector<uint8_t> fates_;  // What becomes of each object in a lap.
  std::vector<Cell*> survivors_;
  Cell** survivors_top_;
  RootRange<Cell*> roots_;
  Local<OldSlots*> old_slots_;
  size_t stride_ = 1;
  Stats start_;
};

}  // namespace tenure::studies

#endif  // BENCH_STUDIES_SURVIVAL_CHURN_H_
