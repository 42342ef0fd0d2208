#include "policy/trigger.h"

#include <cstddef>
#include <iterator>
#include <optional>

namespace tenure::internal {
namespace {

// New native memory of this size is worth a minor collection, in case its owners are dead: filling
// it has taken the program several times as long as that will.
constexpr size_t kYoungExternalBytes = 8 * kMiB;

class Trigger {
 public:
  Trigger(const Pressure& pressure, const Sizing& sizing, const Pacer& pacer)
      : p_(pressure), sizing_(sizing), pacer_(pacer) {}

  // What the caller cannot go on without.
  Decision MeetDemand() const {
    switch (p_.occasion.demand) {
      case Demand::kNone:
        return {};
      case Demand::kNurseryFull:
        return CollectNursery(!p_.has_minors && p_.is_nursery_cramped ? Cause::kNoRoom
                                                                      : Cause::kNurseryFull);
      case Demand::kNoRoom:
        return !in_cycle() && is_worthwhile() ? Decision{Action::kFull, Cause::kNoRoom}
                                              : Decision{};
      case Demand::kOutOfMemory:
        if (!in_cycle()) return {Action::kFull, Cause::kNoRoom};
        // Each step of the sweep frees memory, so the allocation tries again after the shortest.
        return p_.phase == Phase::kSweeping || p_.phase == Phase::kReleasing
                   ? StepUntil(p_.now)
                   : Decision{Action::kFinishCycle};
      case Demand::kFragmented:
        return {Action::kCompact, Cause::kNoRoom};
      case Demand::kMinor:
        return CollectNursery(Cause::kRequest);
      case Demand::kMajor:
        return {Action::kFull, Cause::kRequest};
      case Demand::kIncremental:
        if (!pacer_.enabled()) return {Action::kFull, Cause::kRequest};
        if (in_cycle() && p_.phase != Phase::kReleasing) return {};
        return {Action::kBeginCycle, Cause::kRequest};
      case Demand::kIdleTime:
        return UseIdleTime();
      case Demand::kStressMinor:
        return CollectNursery(Cause::kStress);
      case Demand::kStressMajor:
        return {Action::kFull, Cause::kStress};
      case Demand::kStressStep:
        return in_cycle() ? StepUntil(p_.now) : Decision{Action::kBeginCycle, Cause::kStress};
    }
    return {};
  }

  Decision UseIdleTime() const {
    if (!pacer_.enabled()) return {};
    if (p_.last == Action::kStep && (!in_cycle() || p_.now >= p_.idle_until)) return {};
    if (in_cycle()) return StepUntil(p_.idle_until);
    const bool is_near = pacer_.IsCycleNear(p_.tenured_bytes) || MajorCause() ||
                         sizing_.IsOld(p_.age, held_bytes(), /*is_idle=*/true);
    return is_near ? Decision{Action::kBeginCycle, Cause::kIdleTime} : Decision{};
  }

  // What the state of the heap calls for, whoever asks.
  Decision RelievePressure() const {
    if (p_.last == Action::kBeginCycle) return StepUntil(pacer_.end_of_pause(), HelpersSuffice());
    if (p_.last > Action::kBeginCycle) return {};
    if (p_.last == Action::kNothing && IsMinorDueForExternal()) {
      return {Action::kMinor, Cause::kExternal};
    }
    if (p_.last == Action::kNothing && p_.young_large_bytes > sizing_.young_large_bytes()) {
      return {Action::kMinor, Cause::kLargeObjects};
    }
    if (p_.last == Action::kNothing && IsMinorDueForCards()) return {Action::kMinor, Cause::kCards};
    // Giving memory back is not worth holding up the next collection for.
    if (in_cycle() && (p_.phase != Phase::kReleasing || !(LacksRoomForScope() || MajorCause()))) {
      return AdvanceCycle();
    }
    if (LacksRoomForScope()) return {Action::kFull, Cause::kNoRoom};
    const std::optional<Cause> cause = MajorCause();
    if (!cause) return {};
    return {pacer_.has_runway() ? Action::kBeginCycle : Action::kFull, *cause};
  }

 private:
  bool in_cycle() const { return p_.phase != Phase::kIdle; }
  bool is_worthwhile() const { return sizing_.IsMajorWorthwhile(p_.tenured_bytes); }
  size_t wanted_bytes() const { return p_.tenured_bytes + p_.occasion.request_bytes; }
  // What awaits a finalizer may be a file or a socket, however small its object.
  size_t held_bytes() const {
    return p_.has_finalizers && p_.tenured_bytes != 0 ? SIZE_MAX
                                                      : p_.tenured_bytes + p_.external_bytes;
  }
  size_t external_excess() const {
    return Excess(p_.external_bytes, sizing_.external_trigger_bytes());
  }

  static Decision StepUntil(Duration deadline, bool hands_over = false) {
    return {.action = Action::kStep, .deadline = deadline, .hands_over = hands_over};
  }
  Decision CollectNursery(Cause cause) const {
    return {p_.has_minors ? Action::kMinor : Action::kFull, cause};
  }

  // Young owners get their chance to die before native memory sets off a major collection.
  bool IsMinorDueForExternal() const {
    const bool precedes_major = !in_cycle() && external_excess() != 0;
    return p_.has_minors && p_.young_external_bytes > (precedes_major ? 0 : kYoungExternalBytes);
  }

  // The wide barrier dirties cards while objects are allocated old, too. No pause should find more
  // of them than a full eden would have left. A big request leaves its pause to the cycle, which
  // would otherwise get none in a run of them.
  bool IsMinorDueForCards() const {
    return (p_.phase == Phase::kMarking || p_.phase == Phase::kCompacting) && p_.has_minors &&
           sizing_.allocates_old() && p_.bytes_since_minor > pacer_.eden_cap() &&
           p_.occasion.request_bytes < pacer_.eden_cap() / 2;
  }

  // A big request can put a cycle behind from its start. Its program may not poll again until the
  // next one, and each phase that is handed over would let one more in.
  bool HelpersSuffice() const {
    return p_.has_helpers && !pacer_.IsBehind(wanted_bytes(), p_.marked_bytes);
  }

  Decision AdvanceCycle() const {
    if (p_.phase < Phase::kReleasing &&
        (external_excess() > sizing_.external_allowance_bytes() || LacksRoomForScope() ||
         pacer_.IsOverrun(p_.tenured_bytes))) {
      return {Action::kFinishCycle};
    }
    if (HelpersSuffice()) {
      const bool steps =
          !p_.is_helped && p_.last == Action::kNothing && pacer_.MayFeedHelpers(p_.now);
      return steps ? StepUntil(pacer_.end_of_pause(), true) : Decision{};
    }
    // A minor collection has used up this pause. But some programs poll only when they need one.
    const bool steps = p_.last == Action::kNothing
                           ? pacer_.IsStepDue(wanted_bytes(), p_.marked_bytes, p_.now)
                           : pacer_.IsUrgent(wanted_bytes());
    if (!steps) return {};
    return StepUntil(pacer_.EndOfPauseFor(wanted_bytes(), p_.occasion.request_bytes));
  }

  std::optional<Cause> MajorCause() const {
    // Waiting until old space is full could leave no whole blocks, and so no nursery, for good.
    if (p_.last == Action::kMinor && p_.is_nursery_cramped && is_worthwhile())
      return Cause::kNoRoom;
    if (pacer_.IsCycleDue(wanted_bytes()) || LacksRoomToFinalize()) return Cause::kGrowth;
    if (external_excess() != 0) return Cause::kExternal;
    if (sizing_.IsOld(p_.age, held_bytes(), /*is_idle=*/false)) return Cause::kAge;
    return std::nullopt;
  }

  // An object with a finalizer takes two collections to free, with the program running between
  // them. So the first comes while half of the room is left, unless that is next to nothing.
  bool LacksRoomToFinalize() const {
    const size_t room_bytes = pacer_.RoomAt(sizing_.kept_bytes());
    return p_.has_new_finalizers && pacer_.RoomAt(wanted_bytes()) < room_bytes / 2 &&
           room_bytes > sizing_.heap_limit() / 16;
  }

  // A no-collect scope cannot make room for itself, so there has to be room before it opens: for
  // two, and a sixteenth of the limit, since some of the room is in holes that fit nothing.
  bool LacksRoomForScope() const {
    if (p_.occasion.scope_bytes == 0) return false;
    const size_t room_bytes = pacer_.RoomAt(p_.tenured_bytes);
    return room_bytes < 2 * p_.occasion.scope_bytes + sizing_.heap_limit() / 16 &&
           Excess(p_.tenured_bytes, sizing_.kept_bytes()) > room_bytes / 2;
  }

  const Pressure& p_;
  const Sizing& sizing_;
  const Pacer& pacer_;
};

}  // namespace

const char* CauseName(Cause cause) {
  constexpr const char* kNames[] = {
      "nursery full",   "growth",     "no room",   "stress",        "requested", "external memory",
      "end of marking", "compaction", "idle time", "large objects", "cards",     "age"};
  static_assert(std::size(kNames) == static_cast<size_t>(Cause::kAge) + 1);
  return kNames[static_cast<int>(cause)];
}

Decision Decide(const Pressure& pressure, const Sizing& sizing, const Pacer& pacer) {
  const Trigger trigger(pressure, sizing, pacer);
  const bool is_first = pressure.last == Action::kNothing;
  switch (pressure.occasion.demand) {
    case Demand::kNone:
      return trigger.RelievePressure();
    // These promote, so old and large space may need collecting next.
    case Demand::kNurseryFull:
    case Demand::kMinor:
    case Demand::kStressMinor:
      return is_first ? trigger.MeetDemand() : trigger.RelievePressure();
    case Demand::kIdleTime:
      return trigger.UseIdleTime();
    default:
      return is_first ? trigger.MeetDemand() : Decision{};
  }
}

}  // namespace tenure::internal
