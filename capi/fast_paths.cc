// The description in tenure/c/fast_paths.h, from the C++ layout.
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "capi/allocate.h"
#include "tenure/internal/layout.h"
#include "tenure/tenure.h"

namespace tenure::capi {
namespace {

using internal::LocalStack;
using internal::MutatorState;

uint64_t LoadWeak(tenure_mutator* m, void* slot, uint64_t cleared, tenure_slot_kind kind) {
  return tenure_internal_load_weak(m, {slot, kind}, {{.tagged = cleared}, kind}).tagged;
}

constexpr tenure_fast_paths Describe() {
  tenure_fast_paths paths{};
  paths.struct_bytes = sizeof(paths);
  paths.top_offset = offsetof(MutatorState, top);
  paths.limit_offset = offsetof(MutatorState, limit);
  paths.max_inline_payload_bytes = internal::kMaxSmallPayloadBytes;
  paths.object_alignment = internal::kWordBytes;
  paths.prefetch_bytes = internal::kAllocationPrefetchBytes;

  paths.header_bytes = internal::kWordBytes;
  paths.header_padding_shift = internal::kHeaderPaddingShift;
  paths.header_type_shift = internal::kHeaderTypeShift;
  paths.header_user_shift = internal::kHeaderUserShift;
  paths.header_hash_shift = internal::kHeaderHashShift;
  paths.header_tag = internal::kHeaderTag;
  paths.header_size_mask = internal::kHeaderSizeMask;
  paths.header_user_mask = internal::kHeaderUserMask;

  paths.value_mask_offset = offsetof(MutatorState, value_mask);
  paths.value_pattern_offset = offsetof(MutatorState, value_pattern);
  paths.covered_begin_offset = offsetof(MutatorState, covered_begin);
  paths.covered_end_offset = offsetof(MutatorState, covered_end);
  paths.card_levels = internal::kCardLevels;
  for (int level = 0; level < internal::kCardLevels; ++level) {
    paths.cards_offsets[level] = offsetof(MutatorState, cards) + level * sizeof(bool*);
    paths.card_shifts[level] = internal::kCardShift + level * internal::kCardFanOutShift;
  }

  for (const int kind : {TENURE_POINTER, TENURE_TAGGED}) {
    const size_t stack = offsetof(MutatorState, locals) + kind * sizeof(LocalStack);
    paths.local_top_offsets[kind] = stack + offsetof(LocalStack, top);
    paths.local_limit_offsets[kind] = stack + offsetof(LocalStack, limit);
  }

  paths.stop_requested_offset = offsetof(MutatorState, stop_requested);
  paths.weak_may_dangle_offset = offsetof(MutatorState, weak_may_dangle);

  paths.allocate_slow = Allocate;
  paths.store_slow = tenure_internal_store_slow;
  paths.push_slow = tenure_internal_check_push;
  paths.safepoint_slow = tenure_internal_park;
  paths.load_weak_slow = LoadWeak;
  return paths;
}

constexpr tenure_fast_paths kFastPaths = Describe();

}  // namespace

extern "C" {

const tenure_fast_paths* tenure_get_fast_paths(uint32_t version) {
  return version == TENURE_FAST_PATHS_VERSION ? &kFastPaths : nullptr;
}

}  // extern "C"
}  // namespace tenure::capi
