#include "heap/spaces.h"

#include <utility>

namespace tenure::internal {
namespace {

YoungFilter FilterFor(Mode mode, Range young, const Encoding& encoding) {
  if (mode != Mode::kGenerational) return {};
  return {encoding.address_mask() & ~(young.bytes - 1), young.begin};
}

}  // namespace

Spaces::Spaces(AddressSpace reserved, const Encoding& host_encoding, const Options& options,
               const Environment& environment)
    : mode(*options.mode),
      addresses(std::move(reserved)),
      encoding(host_encoding),
      budget(addresses.heap_limit),
      types(addresses.shapes),
      tenured(addresses.tenured.range(), Pages(environment.page_bytes)),
      cards(mode == Mode::kGenerational ? tenured.range() : Range{}, addresses.cards,
            FilterFor(mode, addresses.young.range(), encoding),
            environment.portable_card_scan ? TakeDirtyPortable : BestTakeDirty()),
      old(tenured, addresses.old_tables, cards, budget, options.check),
      large(tenured, addresses.large_tables, cards, budget, options.check),
      marker(types, encoding, old, large, addresses.marker_table, addresses.mark_stack),
      nursery(addresses.young.range(), mode == Mode::kGenerational, tenured.pages(), budget,
              options.check),
      view{types,
           encoding,
           nursery,
           tenured.range(),
           old,
           large,
           mode == Mode::kGenerational ? &cards : nullptr} {
  // The spaces charge for their bitmaps and cards as they grow. The smaller tables are paid now.
  constexpr size_t kSmallTablesBytes = 16 * kKiB;
  budget.Charge(addresses.mark_stack.bytes + addresses.promotion_queue.memory.bytes +
                kSmallTablesBytes);
}

}  // namespace tenure::internal
