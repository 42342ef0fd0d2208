// Parses its input as options. What parses must survive ToString, and must give either a heap that
// works or a reason why not.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <tuple>

#include "absl/status/status.h"
#include "tenure/heap.h"

namespace tenure {
namespace {

struct Cell {
  static constexpr TypeId kTypeId = 1;
  static auto Describe() { return Layout<Cell>("Cell").Field("next", &Cell::next); }
  Field<Cell*> next;
  int number;
};

void Require(bool condition, const char* fault, const Options& options) {
  if (condition) return;
  std::fprintf(stderr, "%s: %s\n", fault, options.ToString().c_str());
  std::abort();
}

auto Members(const Options& o) {
  return std::tie(o.mode, o.heap_limit, o.address_space, o.nursery, o.pause_target, o.gc_threads,
                  o.trace, o.stress, o.seed, o.check, o.log, o.stats, o.findings, o.watch);
}

// The list fits the smallest half of `semispace`.
void Use(Heap& heap) {
  constexpr int kCells = 16;
  const Options& options = heap.options();
  Require(heap.Register<Cell>().ok(), "a type was refused", options);
  Mutator& mutator = heap.mutator();
  Local<Cell*> list(mutator);
  for (int number = 0; number < kCells; ++number) {
    Require(mutator.New<Cell>() != nullptr, "no room for garbage", options);
    list = mutator.New<Cell>(list, number);
    Require(list.get() != nullptr, "an empty heap had no room", options);
  }
  mutator.Collect(Collection::kMinor);
  mutator.Collect(Collection::kMajor);
  const Cell* cell = list;
  for (int number = kCells - 1; number >= 0; --number, cell = cell->next) {
    Require(cell != nullptr && cell->number == number, "the list changed", options);
  }
  Require(heap.Verify().empty(), "the verifier found a fault", options);
  Require(heap.stats().peak_committed_bytes <= options.heap_limit, "over the limit", options);
}

void Check(Options options) {
  const auto again = Options().With(options.ToString());
  Require(again.ok() && Members(*again) == Members(options), "no round trip", options);

  // These would write wherever the input says.
  options.stats.clear();
  options.trace.clear();
  options.findings.clear();
  options.log = false;
  // A checking heap poisons its nursery, and ASan's shadow of that stays resident.
  if (options.nursery > size_t{16} << 20) options.check = false;

  const auto heap = Heap::Create(options);
  if (heap.ok()) return Use(**heap);
  Require(!heap.status().message().empty(), "refused without a reason", options);
}

}  // namespace
}  // namespace tenure

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto options = tenure::Options().With({reinterpret_cast<const char*>(data), size});
  if (options.ok()) {
    tenure::Check(*options);
  } else if (options.status().message().empty()) {
    std::abort();
  }
  return 0;
}
