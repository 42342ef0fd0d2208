#include "roots/range_list.h"

#include <algorithm>
#include <list>

#include "absl/strings/str_cat.h"
#include "core/fatal.h"
#include "core/slots.h"

namespace tenure::internal {
namespace {

void TraceRanges(const std::list<RangeRecord>& ranges, Tracer& tracer, const Stopper& stopper) {
  for (const RangeRecord& range : ranges) {
    if (*range.top < range.begin) {
      stopper.Stop(
          absl::StrCat("the top of RootRange '", range.name,
                       "' is below its beginning. When its slots move, call Rebase and update "
                       "the top before the next allocation."));
    }
    TraceSlots(tracer, range.begin, *range.top - range.begin, range.kind, range.name);
  }
}

}  // namespace

RangeRecord* RangeList::Add(const RangeRecord& record) {
  const auto position = unsettled_.insert(unsettled_.end(), record);
  position->position = position;
  return &*position;
}

void RangeList::Remove(RangeRecord* range) {
  (range->settled ? settled_ : unsettled_).erase(range->position);
}

void RangeList::Resume(RangeRecord* range) {
  if (range->settled) unsettled_.splice(unsettled_.end(), settled_, range->position);
  range->suspended = false;
  range->settled = false;
}

void RangeList::TraceUnsettled(Tracer& tracer) { TraceRanges(unsettled_, tracer, stopper_); }

void RangeList::TraceSettled(Tracer& tracer) { TraceRanges(settled_, tracer, stopper_); }

void RangeList::Settle(const Liveness& liveness) {
  for (auto next = unsettled_.begin(); next != unsettled_.end();) {
    RangeRecord& range = *next++;
    range.settled = range.suspended && std::none_of(range.begin, *range.top, [&](Word word) {
                      return IsYoung(liveness, word, range.kind);
                    });
    if (range.settled) settled_.splice(settled_.end(), unsettled_, range.position);
  }
}

}  // namespace tenure::internal
