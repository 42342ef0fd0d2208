"""The bugs to plant.

Each replaces text that occurs exactly once in its file. Prefer short text in a .cc file: it
outlives tuning, and only that file is compiled again.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suite:
    """The cases of a GoogleTest target that match a --gtest_filter."""

    target: str
    cases: str = "*"


@dataclass(frozen=True)
class Mutant:
    name: str
    fault: str
    path: str
    old: str
    new: str
    suite: Suite

    def apply(self, source: str) -> str:
        """Raises ValueError if the source has drifted."""
        count = source.count(self.old)
        if count != 1:
            raise ValueError(f"{self.path} has `{self.old}` {count} times, and must have it once")
        return source.replace(self.old, self.new)


def cheney(cases: str = "*") -> Suite:
    return Suite("//tests/cheney:cheney_test", cases)


def limits(cases: str) -> Suite:
    return Suite("//tests/limits:limits_test", cases)


def incremental(cases: str) -> Suite:
    return Suite("//tests/incremental:incremental_test", cases)


def hiding(cases: str) -> Suite:
    return Suite("//tests/incremental:hiding_test", cases)


def threads(cases: str) -> Suite:
    return Suite("//tests/threads:threads_test", cases)


def marking(cases: str) -> Suite:
    return Suite("//tests/marking:marking_test", cases)


def triggers(cases: str) -> Suite:
    return Suite("//tests/triggers:triggers_test", cases)


def upvalues(cases: str) -> Suite:
    return Suite("//tests/barrier:upvalue_test", cases)


def following(cases: str) -> Suite:
    return Suite("//tests/compaction:following_test", cases)


def compaction(cases: str) -> Suite:
    return Suite("//tests/compaction:compaction_test", cases)


def stacks(program: str, cases: str) -> Suite:
    return Suite(f"//tests/stacks:{program}_test", cases)


def misses(cases: str) -> Suite:
    return Suite("//tests/checking:missed_barrier_test", cases)


def images(cases: str) -> Suite:
    return Suite("//tests/image:image_test", cases)


def sharing(cases: str) -> Suite:
    return Suite("//tests/threads:sharing_test", cases)


def helpers(cases: str) -> Suite:
    return Suite("//tests/threads:helpers_test", cases)


def shapes(cases: str) -> Suite:
    return Suite("//tests/hosts:shapes_test", cases)


BARRIER = Suite("//tests/barrier:barrier_test")
FINALIZER = Suite("//tests/lifetime:finalizer_test")
WEAK = Suite("//tests/lifetime:weak_test", "-*.Throwaway*:*CostTest*")
HIDING = hiding("*.AnOnlyReference*")
POLICY = Suite("//tests/policy:policy_test")
MODEL = Suite("//tests/model:model_test", "*.Agrees*")
COPIED_BETWEEN_STEPS = following("*.AReferenceThatIsCopied*")
CHENEY = "nursery/cheney.h"
EVACUATOR = "nursery/evacuator.cc"
FAST_SCAN = "nursery/fast_scan.h"

MUTANTS = [
    # The Cheney scan.
    Mutant("shared-address", "Two objects get one address",
           "oldgen/old_space.cc", "cursors_[cursor_index].free = filled.end();", "", cheney()),
    Mutant("late-forwarding", "Forwarding starts after the roots, so an object is copied twice",
           EVACUATOR, "moved = Forward(reference, self_);",
           "const Word header = At(reference)[-1]; moved = Forward(reference, self_);"
           "if (self_.counts_.roots == 0) At(reference)[-1] = header;",
           cheney()),
    Mutant("missed-root", "The newest Local is not a root",
           "roots/root_set.cc", "locals.bytes / kWordBytes",
           "Excess(locals.bytes / kWordBytes, 1)", cheney()),
    Mutant("integer-followed", "An integer is taken for a pointer",
           EVACUATOR, "!self_.encoding_.IsReference(word)", "false", cheney()),
    Mutant("tag-dropped", "A tagged pointer loses its tag when it is rewritten",
           EVACUATOR, "self_.encoding_.Redirect(word, Reach(slot, reference))",
           "Reach(slot, reference)", cheney()),
    Mutant("size-misread", "The scan rounds a size down, and lands inside an object",
           CHENEY, "scan += gap_bytes + object.small_bytes();",
           "scan += kWordBytes + RoundDown(object.payload_bytes(), kWordBytes);", cheney()),
    Mutant("free-misaligned", "The free pointer loses its alignment",
           CHENEY, "Allocate(reference, bytes)",
           "Allocate(reference, kWordBytes + original.payload_bytes())", cheney()),
    Mutant("cycle-loops", "Nothing is forwarded, so a cycle is copied round and round",
           CHENEY, "original.ForwardTo(copy);", "", cheney("*.Cycles*")),
    Mutant("to-space-evacuated", "A pointer from outside from-space is evacuated",
           EVACUATOR, "nursery.from_space()", "nursery.region()", BARRIER),
    Mutant("to-space-overrun", "To-space runs out, and copying goes on",
           EVACUATOR, "to_space_.MakeRoom(bytes)", "true", cheney("*.NurseryWithNoGarbage*")),
    Mutant("fast-scan-copies-again", "The inner loop leaves no forwarding address",
           FAST_SCAN, "original.ForwardTo(copy);", "", cheney()),
    Mutant("fast-scan-size-misread", "The inner loop rounds a size down",
           FAST_SCAN, "scan += bytes;",
           "scan += RoundDown(bytes - (0 - object.payload_bytes()) % 8, 8);", cheney()),
    Mutant("fast-scan-passes-over", "The inner loop skips a young object that it cannot copy",
           FAST_SCAN, "if (relevant_.Contains(reference))", "if (false)", cheney()),
    Mutant("reserve-too-small", "The promotion reserve assumes that objects pack perfectly",
           "oldgen/old_space.cc", "bytes / kSureFillBytes", "bytes / kBlockBytes",
           limits("*.Survivors*")),

    # Barriers.
    Mutant("card-cleared-early", "A card is cleaned while its target is still young",
           EVACUATOR, "kHolder == Holder::kYoung ||", "true ||", BARRIER),
    Mutant("copy-unbarriered", "A bulk copy has no barrier",
           "api/mutator.cc", "{AddressOf(to), bytes}", "{AddressOf(to), 0}", BARRIER),
    Mutant("fill-unbarriered", "A bulk fill has no barrier",
           "api/mutator.cc", "{AddressOf(to), count * kWordBytes}", "{AddressOf(to), 0}", BARRIER),
    Mutant("constructor-unbarriered", "An object that is constructed old has no barrier",
           "heap/allocator.cc", "RecordInitialStores(*object, spec, fixed_bytes);", "", BARRIER),

    # Marking and sweeping.
    Mutant("overflow-forgotten", "Objects that do not fit on the mark stack are never scanned",
           "marking/marker.cc", "first_overflowed_ = block + 1;", "", limits("*.WideGraph*")),
    Mutant("streak-scanned-again", "The marker scans an object whose bits it has yet to set",
           "marking/mark_loop.h", " || streak_.Contains(reference)", "", marking("Streak*")),
    Mutant("large-not-greyed", "The marker's inner loop drops a reference to a large object",
           "marking/mark_loop.h", "worker_.GreyOther(reference);", "",
           marking("Streak*")),
    Mutant("hole-too-long", "The sweep runs a hole over live objects",
           "oldgen/old_space.cc", "used_.FindSet(begin, block_end)", "block_end",
           limits("*.HolesBetween*")),
    Mutant("large-mark-kept", "A large object stays marked for the next collection",
           "oldgen/large_space.cc", "ended_marking_ = marking_;", "--marking_;", FINALIZER),
    Mutant("large-not-zeroed", "Recycled large pages keep their old references",
           "oldgen/large_space.cc", "std::memset(At(recycled.begin), 0, recycled.bytes)", "0",
           BARRIER),

    # Weak edges and finalizers.
    Mutant("weak-card-lost", "An old weak reference to a young object loses its card",
           "weak/weak_edges.cc", "trace.Remember(entry.owner);", "", WEAK),
    Mutant("ephemeron-asleep", "Reaching a key late does not keep its value",
           "weak/waiters.cc", "--waiting_;", "--waiting_; continue;", WEAK),
    Mutant("finalized-not-kept", "An object is freed before its finalizer runs",
           "weak/finalizers.cc", "trace.Keep(", "if (false) trace.Keep(", FINALIZER),
    Mutant("queue-not-a-root", "Minor collections skip the finalizer queue",
           "roots/root_set.cc", "finalizers_.TraceUnsettled(tracer, true);", "", FINALIZER),

    # Marking in steps.
    Mutant("barrier-narrow", "During marking, the barrier still ignores old values",
           "collector/incremental_cycle.cc", "spaces_.cards.Widen(spaces_.marking_filter());", "",
           HIDING),
    Mutant("mod-union-dropped", "Cleaned cards are not scanned again",
           "marking/mod_union_table.cc", "dirty_.Add(cards);", "static_cast<void>(cards);", HIDING),
    Mutant("rekeying-unseen", "The final mark misses an ephemeron's new key",
           "weak/deferred_weak.cc", "retrace(Object::StartingAt(start));", "",
           incremental("*.AnEphemeronWhoseKey*")),
    Mutant("owner-card-skipped", "The card of a native buffer's owner is skipped",
           "oldgen/card_scanner.h", "shape.form == Shape::Form::kGeneral",
           "shape.form == Shape::Form::kMixed", HIDING),
    Mutant("settled-root-unseen", "A Handle that is set during marking is not read again",
           "collector/stages.cc", "roots.TraceSettling(tracer);", "", HIDING),
    Mutant("young-left-out", "Marking ends without looking at young objects",
           "collector/incremental_cycle.cc",
           "if (has_young) stop_the_world_.Minor(Cause::kFinalMark);",
           "", HIDING),
    Mutant("condemned-readable", "A weak read returns an object that is about to be freed",
           "collector/incremental_cycle.cc",
           "state.weak_may_dangle = phase_ == Phase::kClearing;", "",
           incremental("*.WeakSlots*")),
    Mutant("helper-work-lost", "A marking thread drops what it shares with the others",
           "marking/mark_pool.cc", "marker_.Grey(stack_[i]);", "{}",
           marking("*.HelpersMark*")),

    # Helper threads.
    Mutant("forwarding-races", "Two threads that copy one object each keep their copy",
           "nursery/parallel_scan.cc", "!original.TryForwardTo(copy, header)",
           "(original.ForwardTo(copy), false)", helpers("*.ThreadsThatCopy*")),
    Mutant("shared-copy-uncarded", "A thread promotes an object and dirties no card for it",
           "nursery/parallel_scan.cc", "kIsOld && self.young_", "false && self.young_",
           Suite("//tests/model:threads_test", "*.HelperThreadsCopy*")),
    Mutant("shared-slot-uncarded", "A thread keeps a card's target young, and drops the card",
           "nursery/parallel_scan.cc", "if (young_.Contains(moved)) shared_", "if (false) shared_",
           helpers("*.ThreadsThatScanCards*")),
    Mutant("cards-race", "A round's slots are used while a helper is still finding them",
           "nursery/parallel_cards.cc", "  job_.Join();\n", "",
           helpers("*.ThreadsThatScanCards*")),
    Mutant("half-ends-mid-word", "A survivor half is no whole number of words",
           "collector/provisioner.cc", "bytes = RoundDown(bytes, kWordBytes);", "",
           helpers("*.*AHalfOfAnySize")),
    Mutant("walk-races", "Helpers go on marking while a census reads the headers",
           "api/inspect.cc", "heap->collector.cycle().StopHelpers();", "",
           helpers("*.TheyRestWhile*")),
    Mutant("left-slot-dropped", "A slot that helpers leave is never visited",
           "nursery/parallel_scan.cc", "counts_.has_left_slots = true;", "",
           helpers("*.WhatCardsLeadTo*")),
    Mutant("left-owner-dropped", "A native buffer on a card that a helper scans is never traced",
           "nursery/parallel_cards.cc", "owners_[owner_count_++] = owner.start();",
           "static_cast<void>(owner);", helpers("*.WhatCardsLeadTo*")),
    Mutant("prefaulted-for-good", "Pages that were given back are taken to be there still",
           "oldgen/prefaulter.cc", "std::min(done_.load(), bytes)", "std::max(done_.load(), bytes)",
           helpers("*.TheyFaultIn*")),
    Mutant("helper-lists-kept", "A requested collection keeps the lists of the parallel scan",
           "collector/provisioner.cc", "spaces_.parallel_scan.Release();", "",
           helpers("*.TheirLists*")),
    Mutant("helpers-miss-fork", "Helpers learn of forks only when they are first used",
           "platform/helpers.cc",
           "[[maybe_unused]] const Helpers& helpers_at_load = Helpers::Get();", "",
           Suite("//tests/threads:leaving_test", "*.AChildGetsHelpers*")),
    Mutant("half-made-object-marked", "Helpers may read an object that is being constructed",
           "heap/allocation_buffer.cc", "spaces_.concurrent_marker.Hide(leased.range);", "{}",
           helpers("*.ANewOld*")),
    Mutant("later-holes-unhidden", "Only the first hole of a lease is hidden from the helpers",
           "heap/allocation_buffer.cc", "leased : lease_.runs())",
           "leased : lease_.runs().first(1))", helpers("*.ANewOld*")),
    Mutant("hidden-for-good", "An object that was hidden from the helpers is never scanned",
           "marking/concurrent_marker.cc", "old_.BitOf(run.end()));\n  }\n  while",
           "old_.BitOf(run.begin));\n  }\n  while", helpers("*.ANewOld*")),
    Mutant("survivors-condemned", "A cycle takes what stays young for dead",
           "collector/trace_result.h", "after_ == After::kFinalMark", "false", MODEL),

    # Buffers, fibers and young large objects.
    Mutant("young-large-unscanned", "What only a young large object points at is not copied",
           EVACUATOR, "prefix->next_grey = std::exchange(unscanned_large_, prefix);", "", MODEL),
    Mutant("logged-slot-dropped", "A logged slot is forgotten while its target is still young",
           EVACUATOR, "entry.owner = owner.start();", "{}", shapes("*.AMinorCollection*")),
    Mutant("running-fiber-skipped", "A minor collection skips the stack of an old running fiber",
           "heap/safepoints.cc", "state.fiber != nullptr", "false", MODEL),
    Mutant("inner-pointer-stays", "An inner pointer keeps its object's old address",
           CHENEY, "FollowInnerPointers(to_space.inner_shapes(), copy, reference);", "", MODEL),
    Mutant("resized-copy-unbarriered", "A large copy that Resize makes has no barrier",
           "api/resize.cc", "spec.element_fields.empty() ? spec.fixed_bytes : bytes",
           "spec.fixed_bytes", shapes("*.AYoungElement*")),
    Mutant("family-loses-tag", "A tagged pointer loses its tag when a family is copied",
           "nursery/family.h", "encoding_.Redirect(*slot, copy)", "copy", MODEL),

    # Leases of several holes.
    Mutant("left-hole-forgotten", "The objects in a hole that a buffer has left count as free",
           "oldgen/lease.cc", "runs_[current_].top = top;", "static_cast<void>(top);", MODEL),
    Mutant("earlier-holes-unsearched", "Only a lease's last hole is searched for young references",
           "oldgen/lease.cc", "runs().first(last + 1)", "runs().subspan(last, 1)",
           limits("*.WhatIsConstructedInSmallHoles*")),
    Mutant("unused-holes-lost", "The holes that a buffer gives back are not offered again",
           "oldgen/lease.cc", "old.Rewind(size_class, runs_[last].range, top);", "",
           limits("*.NoSmallHole*")),
    Mutant("last-holes-withheld", "An allocation fails while the other buffer has leased holes",
           "heap/allocator.cc", "mutator_.member.fixed_buffer.Close();", "",
           limits("*.TheLastHoles*")),
    Mutant("fork-drops-holes", "A forked child walks a lease as if it were one hole",
           "heap/allocation_buffer.cc", "(is_young_ ? room_ : lease_.RunAt(top_))", "room_",
           Suite("//tests/threads:leaving_test", "*.AChildKeepsWhat*")),

    # Sizing and pacing.
    Mutant("eden-ignores-ageing", "Eden grows though its survivors would outlast any size",
           "policy/eden_tuner.cc", "time_share * (1 - lasting)", "time_share * (1 - 0 * lasting)",
           POLICY),
    Mutant("growth-ignores-cost", "The heap grows as much whatever its cycles cost",
           "policy/sizing.cc", "!last_.was_cycle || last_.interval", "true || last_.interval",
           POLICY),
    Mutant("cards-pile-up", "Cards are not cleaned while objects are allocated old",
           "policy/trigger.cc", "&& IsMinorDueForCards()", "&& false && IsMinorDueForCards()",
           POLICY),
    Mutant("old-for-good", "Only a small eden is ever sampled, so allocating old never ends",
           "policy/eden_tuner.cc", "if (samples_in_full_) return", "if (false) return", POLICY),
    Mutant("big-requests-outrun", "A cycle is left to helpers however big the request",
           "policy/trigger.cc", "end_of_pause(), HelpersSuffice())",
           "end_of_pause(), p_.has_helpers)", POLICY),
    Mutant("overrun-early", "A cycle whose live data has grown is finished in one pause",
           "policy/pacer.cc", "expected_bytes_ / 2 * 3", "size_t{0}", POLICY),

    # Compaction.
    Mutant("compaction-in-cycle", "A compaction for room runs in the middle of marking",
           "collector/collector.cc", "cycle_.FinishWithoutCompacting();  // One", "// One",
           following("*.ACompactionForRoom*")),
    Mutant("gaps-take-room", "A half is not made up for the gaps that its copies have left",
           "nursery/to_space.h", "area_.NoteGaps(gap_bytes_);", "",
           Suite("//tests/model:model_test", "*.GapsAround*")),
    Mutant("gaps-fill-half", "A half is taken to be full of survivors when gaps have filled it",
           "heap/allocator.cc", "spaces.nursery.survivors().has_gaps()", "false",
           Suite("//tests/model:model_test", "*.GapsAround*")),
    Mutant("group-entry-unused", "An address deep in a large object is looked up in a stale entry",
           "oldgen/large_space.cc", ">= unit ? first : unit", ">= unit ? unit : unit", MODEL),
    Mutant("pinned-moved", "Compaction moves a pinned object",
           "compaction/mover.cc", "roots_.HasPinIn(range)", "false", following("*.Pinned*")),
    Mutant("finalizer-left-behind", "A finalizer keeps its object's old address",
           "roots/root_set.cc", "finalizers_.Follow(liveness);", "", following("*.Finalizers*")),
    Mutant("weak-slot-left-behind", "A weak slot keeps its target's old address",
           "compaction/slot_updater.h", "VisitAsStrong(edge, *this);", "", MODEL),
    Mutant("half-left-behind", "Young objects of `semispace` keep an old object's old address",
           "collector/compactor.cc", "spaces_.nursery.survivors().used()", "Range{}",
           following("*.FieldsAndRoots*")),
    Mutant("new-runs-unseen", "Objects that become old during a compaction are not looked at",
           "collector/compactor.cc", "spaces_.old.set_new_cards(&spaces_.changed_cards);", "",
           COPIED_BETWEEN_STEPS),
    Mutant("compacting-barrier-narrow", "During a compaction, the barrier ignores old values",
           "collector/incremental_cycle.cc", " || phase == Phase::kCompacting", "",
           COPIED_BETWEEN_STEPS),
    Mutant("new-large-unseen", "A large object that is constructed meanwhile has no barrier",
           "heap/allocator.cc", " && !heap_.spaces.is_compacting", "", COPIED_BETWEEN_STEPS),
    Mutant("upvalue-target-moved", "An object moves though a slot with no card has been given it",
           "collector/compactor.cc", "if (!remembered_.is_complete(block)) continue;", "",
           COPIED_BETWEEN_STEPS),
    Mutant("moved-fiber-lost", "The index of fibers' stacks keeps an owner's old address",
           "collector/compactor.cc", "spaces_.types.spec(copy.type()).trace != nullptr", "false",
           following("*.AFibersStack*")),
    Mutant("no-room-to-compact", "A full heap keeps nothing to copy to",
           "collector/ledger.cc", "heap_.sizing.compaction_reserve_bytes()", "0",
           compaction("*.AHeapThatWasFilled*")),
    Mutant("large-next-fit", "Small survivors are placed after the latest big object",
           "oldgen/large_space.cc", "[poisons_ ? 0 :", "[true ? 0 :",
           Suite("//tests/limits:room_test", "*.AGrowingText*")),
    Mutant("unlisted-edge-dangles", "A weak edge that could not be listed is never cleared",
           "weak/weak_edges.cc", "edge.when <= when", "false", MODEL),

    # Stacks and pinned objects.
    Mutant("register-missed", "Registers are not saved where the scan can see them",
           "platform/stack.h", "__builtin_unwind_init();", "", stacks("natural", "*.ARegister*")),
    Mutant("interior-ignored", "A pointer into a young object does not hold it",
           "nursery/object_finder.h", "if (GapBytesAt(start) == 0) function",
           "if (GapBytesAt(start) == 0 && address == start + kWordBytes) function", MODEL),
    Mutant("end-ignored", "A pointer just past an old object does not hold it",
           "oldgen/walk.h", "{address - kWordBytes, address}", "{address}",
           stacks("pinning", "*.AWordAt*")),
    Mutant("pinned-fields-unscanned", "What only a pinned object points at is not copied",
           EVACUATOR, "VisitObject(types_, object, visitor);", "", MODEL),
    Mutant("pinned-fields-unmarked", "What only a pinned object points at is not marked",
           "collector/conservative_roots.cc", "entry.object().has_pinned_bit()", "false", MODEL),
    Mutant("held-object-compacted", "Compaction moves an object that a word holds",
           "compaction/mover.cc", " || original.is_pinned()", "", stacks("pinning", "*.AWordAt*")),
    Mutant("never-cemented", "The cards of a popular pinned object are scanned for ever",
           "roots/pinned_objects.cc", "entry.cost >= most_cost_", "false",
           stacks("pinning", "*.ItsCards*")),
    Mutant("blocked-stack-lost", "A blocked thread's variables are not kept",
           "roots/stacks.cc", "stack.snapshot.push_back(address);", "",
           stacks("natural", "*.ARegister*")),
    Mutant("fiber-not-scanned", "A suspended fiber's variables are not kept",
           "roots/stacks.cc", "scan(fiber.suspended);", "{}", stacks("fibers", "*.Running*")),
    Mutant("hole-not-reused", "Locals that end out of order use up slots",
           "roots/local_slots.cc", "kHolesToReuse = 64", "kHolesToReuse = 1 << 30",
           stacks("locals", "*.AQueue*")),

    # The checker.
    Mutant("shadow-follows-slot", "A listed slot is never found to differ from its shadow",
           "inspect/barrier_shadow.cc", "*At(slot) == words_.Get(slot)", "true", MODEL),
    Mutant("retrace-trusted-on", "Retrace excuses every store until the next collection",
           "inspect/barrier_shadow.cc", "if (retraced_.empty()) return;", "return;",
           misses("*.ANativeBuffer*")),
    Mutant("miss-not-made-good", "A run that goes on loses the object",
           "inspect/barrier_checker.cc", "cards_.RecordOwner(", "static_cast<void>(",
           misses("FindingsFile*")),
    Mutant("bailed-object-dropped", "An object that a helper may not trace is never traced",
           "marking/mark_pool.cc", "RequireMemory(marker_.bailed_.Push(object.start()));", "",
           marking("*.HelpersThatNobody*")),

    # Heap images.
    Mutant("image-target-unchecked", "A loaded reference need not point at an object",
           "image/relocator.h", "bit < map_bits_ && map_.Test(bit)", "bit < map_bits_",
           images("*ChangesBehindRightChecksums*")),
    Mutant("image-ephemeron-asleep", "A value whose key is reached late is not saved",
           "image/survey.cc", "for (const Address value : woken.mapped()) Reach(value);", "",
           images("*RandomHeapsAreIsomorphic*")),
    Mutant("image-half-loaded", "A load that fails keeps its blocks",
           "image/room.cc", "spaces.old.Free(segment);", "", images("*LeaveNothingBehind")),
    Mutant("image-hashes-repeat", "New objects get the hashes of loaded ones",
           "image/loader.cc", "std::max(heap.hashes_assigned, directory->hashes_assigned)",
           "heap.hashes_assigned", images("*NewHashesAreNew")),

    # Safepoints.
    Mutant("stop-not-awaited", "A collection starts while another mutator runs",
           "heap/safepoints.cc", "return running_ == 1; }", "return true; }",
           threads("*.ACollectionWaits*")),
    Mutant("buffer-outlives-stop", "Other mutators keep their buffers through a collection",
           "heap/allocation_buffer.cc", "spare_flips_ == spaces_.nursery.flips()", "true",
           threads("*.AStoppedMutator*")),
    Mutant("newcomer-not-stopped", "A mutator that attaches misses a pending request to stop",
           "heap/safepoints.cc", "Signal(member);\n  ++running_;", "++running_;",
           threads("*.ANewcomer*")),
    Mutant("one-barrier-widened", "Only the first mutator learns that marking has begun",
           "collector/incremental_cycle.cc", "Install(mutator->state());",
           "Install(roots_.mutators()[0]->state());",
           threads("*.EveryMutator*")),
    Mutant("old-buffer-left-open", "One mutator constructs old while another's objects are young",
           "heap/allocation_buffer.cc", "spaces_.RecordYoungReferences(run.filled());", "{}",
           threads("*.AMutatorThatAllocatesOld*")),
    Mutant("woken-locals-skipped",
           "A mutator that leaves a blocking region still counts as settled",
           "roots/root_set.cc", "kSettled) unsettled_mutators_.push_back(&roots);", "kSettled) {}",
           triggers("*.BlockedMutators*")),
    Mutant("room-not-rechecked",
           "A thread collects again, though it waited for another's collection",
           "heap/allocator.cc", "path_.Stop();\n    // Stopping may have waited for another "
           "mutator's collection.\n    if (", "path_.Stop();\n    if (false) if (",
           sharing("*.ThreadsThatQueue*")),

    # Stores into stopped fibers.
    Mutant("fiber-range-asleep", "A suspended range is skipped though it was stored into",
           "collector/native_holders.cc", "roots.ranges().UnsettleAt(slot);", "", upvalues("*")),
    Mutant("fiber-not-indexed", "A stack that has moved is still looked for at its old address",
           EVACUATOR, "self_.native_stores_.is_indexing()", "false",
           upvalues("*.TheStackMayMove*")),
    Mutant("first-store-unowned", "The first store into a fiber wakes no owner",
           "collector/native_holders.cc", "WakeAllOwners(spaces);", "{}",
           upvalues("*.TheStackMayMove*")),
    Mutant("fiber-hides-value", "A store into a stopped fiber hides its value from the marker",
           "api/mutator.cc", "concurrent_marker.Grey(reference);", "has_young();",
           upvalues("*.AnOldValue*")),

    # The trigger.
    Mutant("debt-forgotten", "A collection that a no-collect scope puts off is never run",
           "heap/slow_path.cc", "SetOwes(mutator_.member, true)", "SetOwes(mutator_.member, false)",
           triggers("*.AnySafepoint*")),
    Mutant("cycle-stalled", "No step follows a minor collection, however urgent",
           "policy/trigger.cc", ": pacer_.IsUrgent(wanted_bytes());", ": false;",
           triggers("*.ScopesThatOverflow*")),
    Mutant("roots-cost-nothing", "Roots do not space major collections out",
           "collector/ledger.cc", "heap_.sizing.AfterMajor(outcome);",
           "outcome.root_bytes = 0; heap_.sizing.AfterMajor(outcome);", triggers("*.Suspended*")),
    Mutant("finalized-counts-as-live", "What only finalizers keep buys more room",
           "roots/root_set.cc", "trace.traced_bytes() - reachable_bytes", "0",
           triggers("*.WhatOnlyAFinalizer*")),
    Mutant("heap-never-ages", "A heap that has stopped growing is never collected",
           "policy/trigger.cc", "return Cause::kAge;", "{}", POLICY),
    Mutant("donation-charged", "Donated time counts against the pacer",
           "heap/slow_path.cc", "if (!is_donated_) heap_.pacer.EndPause", "heap_.pacer.EndPause",
           triggers("*.DonatedTime*")),
    Mutant("release-starts-over", "Each quantum of a release searches from the top again",
           "oldgen/large_space.cc", "idle_end_ = begin;", "", triggers("*.GivingMemoryBack*")),

    # The process.
    Mutant("late-failure-lost", "A finding late in an exit leaves the status at 0",
           "platform/exit.cc", "if (has_had_last_word.exchange(false))", "if (false)",
           Suite("//tests/guest:exit_test")),
]
