#include "tests/model/program.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tests/model/allocations.h"
#include "tests/model/choices.h"
#include "tests/model/failure.h"
#include "tests/model/lifetimes.h"
#include "tests/model/operations.h"
#include "tests/model/plan.h"
#include "tests/model/stores.h"
#include "tests/model/types.h"
#include "tests/model/world.h"

namespace tenure::model {
namespace {

bool DoNothing(Node& /*finalized*/) { return false; }

class Program {
 public:
  Program(const Plan& plan, Choices& choices, Totals& totals)
      : plan_(plan), choices_(choices), totals_(totals), world_(plan, choices, totals) {
    // Each program has its own mix, since one operation can hide the faults of another: a stray
    // store dirties the card that a copy forgot.
    for (size_t i = 0; i < Operations().size(); ++i) {
      const size_t emphasis = choices.OneOf({1, 1, 1, 3, i == 0 ? 1 : 0});
      deck_.insert(deck_.end(), Operations()[i].weight * emphasis, i);
    }
  }

  void Run() {
    if (plan_.changes_limit) SetLimitCallback(world_);
    while (!world_.spent()) {
      const size_t index = choices_.From(deck_);
      runs_[index] += Operations()[index].run(world_);
      Steer();
    }
    CloseScopes();
    world_.Audit();
    world_.Collect(Collection::kMinor);
    world_.Collect(Collection::kMajor);
    if (choices_.OneIn(2)) DropEverything();  // Otherwise the heap's destructor has work to do.
    world_.finalizers().RunAll(DoNothing);
    world_.Collect(Collection::kMajor);
    world_.Audit();
    Report();
  }

 private:
  // Keeps the live graph at the size that the plan asks for.
  void Steer() {
    if (world_.failed_allocations() != failures_seen_) {
      FaceTheLimit();
      failures_seen_ = world_.failed_allocations();
    } else if (world_.allocated_bytes() < plan_.hoard_bytes) {
      // Enough to outweigh the garbage of the other operations, some of the time.
      for (size_t count = hoard_rate_; count > 0 && CanHoard(); --count) Hoard(world_);
    } else if (world_.comparisons() != comparisons_seen_) {
      comparisons_seen_ = world_.comparisons();
      if (world_.live_bytes() > plan_.live_bytes) Prune();
    }
  }

  bool CanHoard() const { return world_.failed_allocations() == failures_seen_ && !world_.spent(); }

  void Prune() {
    choices_.OneOf({CutSpine, ThinSpine})(world_);
    world_.DropRoots(2);
  }

  void FaceTheLimit() {
    CloseScopes();
    world_.Audit();
    if (choices_.OneIn(4)) return;  // It stays at the limit.
    if (!choices_.OneIn(3)) return Prune();
    DropEverything();
    for (const size_t length : {0, 50, 5000}) {
      if (world_.Allocate(world_.shapes().Of<Vector>(), length) == nullptr) {
        Fail("allocation still fails after everything was dropped");
      }
    }
    world_.Count(kRecovered);
  }

  void DropEverything() {
    world_.SetSpine(nullptr);
    world_.DropRoots(1);
    while (world_.pins() > 0) world_.Unpin(0);
    // An object that only a queued finalizer reached needs a second round.
    for (int round = 0; round < 2 && world_.finalizers().size() > 0; ++round) {
      world_.Collect(Collection::kMajor);
      world_.finalizers().Run(SIZE_MAX, DoNothing);
    }
    if (world_.finalizers().size() > 0) Fail("a finalizer is left after everything was dropped");
  }

  void CloseScopes() {
    while (world_.open_scopes() > 0) world_.CloseScope();
  }

  void Report() {
    ++totals_.programs;
    auto& covered = totals_.covered[ModeName(*plan_.options.mode)];
    for (size_t i = 0; i < runs_.size(); ++i) covered[Operations()[i].name] += runs_[i];
    for (const Feature& feature : FeaturesOf(plan_)) covered[feature.name] += feature.present;
  }

  const Plan& plan_;
  Choices& choices_;
  Totals& totals_;
  World world_;

  std::vector<uint8_t> deck_;  // Indices of operations, each as often as it should come up.
  std::vector<uint64_t> runs_ = std::vector<uint64_t>(Operations().size());
  size_t hoard_rate_ = plan_.tight() ? choices_.OneOf({1, 4, 32}) : 64;
  uint64_t failures_seen_ = 0;
  uint64_t comparisons_seen_ = 0;
};

}  // namespace

void RunSeed(uint64_t seed, Totals& totals) {
  Choices choices(seed);
  const Plan plan = ChoosePlan(choices);
  const ReplayNotice notice(seed, Describe(plan));
  Program(plan, choices, totals).Run();
}

void RunScript(std::span<const uint8_t> script, Totals& totals) {
  Choices choices(script);
  Plan plan = ChoosePlan(choices);
  // A fuzzer gains more from many short runs.
  plan.most_work = std::min<uint64_t>(plan.most_work, 2'000'000);
  Program(plan, choices, totals).Run();
}

}  // namespace tenure::model
