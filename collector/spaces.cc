#include "collector/spaces.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <string>
#include <utility>

#include "inspect/checker.h"
#include "options/option_rules.h"
#include "platform/machine.h"

namespace tenure::internal {
namespace {

// The spaces charge for their bitmaps and cards as they grow. The smaller tables are paid at once.
constexpr size_t kSmallTablesBytes = 16 * kKiB;

// In visits to slots. A cemented object costs every later minor collection a few of those, so one
// is cemented only once it has cost as much as hundreds of collections will.
constexpr size_t kCementingCost = 2048;

std::string ReplayFooter(const Options& options) {
  return options.check ? "\nTo replay this run: TENURE_OPTIONS=" + ReplayOptions(options) : "";
}

std::optional<ValueFilter> YoungFilter(const AddressSpace& addresses, const Encoding& encoding) {
  const size_t bytes = addresses.young_window_bytes;
  if (bytes == 0) return std::nullopt;
  return ValueFilter{encoding.address_mask() & ~(bytes - 1), addresses.young.range().end() - bytes};
}

// The first touch of a huge page zeroes all of it, which can take most of a millisecond.
bool AllowsHugePages(std::chrono::nanoseconds pause_target) {
  return pause_target.count() == 0 || pause_target >= std::chrono::milliseconds(4);
}

Team TeamOf(const Options& options, const Environment& environment, Duration pause_target) {
  // The threads share one pool behind a mutex, and wait for memory more than they compute.
  constexpr size_t kMostAutomaticThreads = 4;
  // A smaller heap is marked in a few milliseconds.
  constexpr size_t kLeastHelpedBytes = 4 * kMiB;
  // The cards of one round are still in the cache when their slots are visited.
  constexpr size_t kRoundCards = kMiB / kCardBytes;

  const bool replays = options.check || options.stress != 0;
  const bool is_automatic = options.gc_threads == 0;
  size_t cores = is_automatic ? environment.cores : options.gc_threads;
  const bool is_given = cores != 0;
  if (!is_given && !environment.counts_time) cores = UsableCores(environment.system_root);
  if (cores <= 1 || replays) return {};
  // A short pause cannot wait for a helper that the OS has put aside.
  const bool is_short = pause_target.count() != 0 && pause_target < std::chrono::milliseconds(4);
  return {
      .threads = static_cast<uint32_t>(is_given ? cores : std::min(cores, kMostAutomaticThreads)),
      .most_helpers = static_cast<uint32_t>(cores - 1),
      .is_automatic = is_automatic,
      .least_bytes = environment.cores != 0 || environment.helpers_go_first ? 0 : kLeastHelpedBytes,
      .joins_pauses = is_given || !is_short,
      .round_cards = environment.round_cards != 0 ? environment.round_cards : kRoundCards,
      .helpers_go_first = environment.helpers_go_first};
}

}  // namespace

Spaces::Spaces(AddressSpace reserved, const Encoding& host_encoding, const Options& options,
               const Host& host, const Environment& environment)
    : reporter{ReplayFooter(options)},
      blueprint(Blueprint::Of(*options.mode)),
      pause_target(PauseTargetOf(options, host)),
      always_compacts(options.stress != 0 || environment.always_compacts),
      always_cures_nepotism(environment.cures_nepotism),
      team(TeamOf(options, environment, pause_target)),
      addresses(std::move(reserved)),
      encoding(host_encoding),
      fixed_bytes(addresses.mark_stack.bytes + addresses.promotion_queue.memory.bytes +
                  kSmallTablesBytes),
      budget(addresses.heap_limit),
      types(addresses.types, reporter),
      tenured(addresses.tenured.range(), std::move(addresses.side_tables),
              Pages(environment.page_bytes, AllowsHugePages(pause_target)), options.check,
              team.most_helpers),
      cards(tenured.range(),
            {tenured.table(SideTables::kCards), tenured.table(SideTables::kMiddleCards),
             tenured.table(SideTables::kTopCards)},
            YoungFilter(addresses, encoding),
            environment.portable_card_scan ? TakeDirtyPortable : BestTakeDirty()),
      changed_cards(tenured.range().begin, tenured.tables()[SideTables::kCardSetBits],
                    tenured.tables()[SideTables::kCardSetList]),
      slot_log(cards),
      old(tenured, budget, options.check),
      large(tenured, budget, options.check),
      pinned(environment.cementing_cost != 0 ? environment.cementing_cost : kCementingCost),
      weak(encoding, environment.weak_list_entries != 0 ? environment.weak_list_entries : SIZE_MAX),
      marker(types, encoding, old, large, pinned, weak,
             tenured.table(SideTables::kOverflowedBlocks), addresses.mark_stack),
      parallel_marker(marker, team, lock),
      concurrent_marker(marker, old, large, team, environment.marking_gate),
      mod_union(types, encoding, old, large, marker, changed_cards),
      nursery(addresses.young.range(), blueprint.has_eden, addresses.young_starts, pinned,
              tenured.pages(), budget, options.check),
      parallel_scan(types, encoding, nursery, old, large, cards, team),
      view{types,
           encoding,
           nursery,
           tenured.range(),
           old,
           large,
           blueprint.has_eden ? &cards : nullptr,
           native_stores,
           !host.forbids_moves} {
  budget.Charge(fixed_bytes);
  if (pause_target.count() != 0) {
    // A block of small holes takes some 10 microseconds to search, and a pause may search often.
    old.set_search_blocks(16 + pause_target / std::chrono::microseconds(64));
  }
}

void Spaces::NoteCleaned(std::span<const Range> batch) {
  mod_union.AddCards(batch);
  if (!is_compacting) return;
  for (const Range range : batch) changed_cards.Add(range);
}

// Another thread may be storing into one of the objects. Its own barrier sees to that.
__attribute__((no_sanitize("thread"))) void Spaces::RecordYoungReferences(Range objects) {
  if (!has_young()) return;
  const ValueFilter young = cards.young_filter();
  // Next to no word has even the nursery's upper half, and those are compared four at a time.
  using Halves [[gnu::vector_size(16), gnu::aligned(8), gnu::may_alias]] = uint32_t;
  const auto upper_mask = static_cast<uint32_t>(young.mask >> 32);
  const auto upper_pattern = static_cast<uint32_t>(young.pattern >> 32);
  for (Address begin = objects.begin; begin < objects.end(); begin += kCardBytes) {
    const Address end = std::min(begin + kCardBytes, objects.end());
    if (end - begin == kCardBytes) {
      const Halves* const halves = At<Halves>(begin);
      const auto matches =
          ((__builtin_shufflevector(halves[0], halves[1], 1, 3, 5, 7) & upper_mask) ==
           upper_pattern) |
          ((__builtin_shufflevector(halves[2], halves[3], 1, 3, 5, 7) & upper_mask) ==
           upper_pattern);
      Word any[2];
      std::memcpy(any, &matches, sizeof(any));
      if ((any[0] | any[1]) == 0) continue;
    }
    for (const Word* word = At(begin); word < At(end); ++word) {
      if (young.Passes(*word)) cards.Dirty(AddressOf(word));
    }
  }
  for (Address start = objects.begin; types.has_trace_callbacks() && start < objects.end();) {
    const Word header = *At(start);
    if (types.spec(static_cast<TypeId>(header >> kHeaderTypeShift)).trace != nullptr)
      cards.Dirty(start);
    start += header & kHeaderSizeMask;
  }
}

void Spaces::EndMarking(bool sweeps_at_once) {
  slot_log.ReplaceByCards();
  bypassed_hole_bytes =
      std::min(old.hole_bytes(), Excess(footprint_bytes(), footprint_after_major));
  native_stores.owners().RemoveIf(
      [&](Address start) { return !marker.IsLive(Object::StartingAt(start).reference()); });
  marker.End(sweeps_at_once);
  if (sweeps_at_once) nursery.Sweep();
}

ValueFilter Spaces::marking_filter() const {
  const Range all = hull();
  const Word mask = encoding.address_mask() & ~Word{0}
                                                  << std::bit_width(all.begin ^ (all.end() - 1));
  return {mask, all.begin & mask};
}

}  // namespace tenure::internal
