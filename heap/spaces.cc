#include "heap/spaces.h"

#include <string>
#include <utility>

namespace tenure::internal {
namespace {

// The user's own options, since a default limit and a given one size the heap differently.
std::string ReplayFooter(Options options) {
  options.stats.clear();  // It changes nothing, and a path could need quoting.
  return options.check ? "\nTo replay this run: TENURE_OPTIONS=" + options.ToString() : "";
}

YoungFilter FilterFor(Mode mode, Range young, const Encoding& encoding) {
  if (mode != Mode::kGenerational) return {};
  return {encoding.address_mask() & ~(young.bytes - 1), young.begin};
}

}  // namespace

Spaces::Spaces(AddressSpace reserved, const Encoding& host_encoding, const Options& options,
               const Host& host, const Environment& environment)
    : stopper{ReplayFooter(options)},
      mode(*options.mode),
      rehearses_barriers(mode == Mode::kMarkSweep && options.check && host.uses_barriers),
      addresses(std::move(reserved)),
      encoding(host_encoding),
      budget(addresses.heap_limit),
      types(addresses.shapes, stopper),
      tenured(addresses.tenured.range(), Pages(environment.page_bytes), options.check),
      cards(mode == Mode::kGenerational || rehearses_barriers ? tenured.range() : Range{},
            addresses.cards,
            rehearses_barriers ? YoungFilter{0, 0}
                               : FilterFor(mode, addresses.young.range(), encoding),
            environment.portable_card_scan ? TakeDirtyPortable : BestTakeDirty()),
      old(tenured, addresses.old_tables, cards, budget, options.check),
      large(tenured, addresses.large_tables, cards, budget, options.check),
      weak(encoding),
      marker(types, encoding, old, large, weak, addresses.marker_table, addresses.mark_stack),
      nursery(addresses.young.range(), mode == Mode::kGenerational, tenured.pages(), budget,
              options.check),
      view{types,
           encoding,
           nursery,
           tenured.range(),
           old,
           large,
           mode == Mode::kGenerational || rehearses_barriers ? &cards : nullptr,
           rehearses_barriers ? &newborn : nullptr,
           host.tolerates_moves} {
  // The spaces charge for their bitmaps and cards as they grow. The smaller tables are paid now.
  constexpr size_t kSmallTablesBytes = 16 * kKiB;
  budget.Charge(addresses.mark_stack.bytes + addresses.promotion_queue.memory.bytes +
                kSmallTablesBytes);
}

}  // namespace tenure::internal
