#include "tests/model/plan.h"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "options/option_rules.h"

namespace tenure::model {
namespace {

// Every collection costs a walk of the live graph, so the more of them, the smaller the graph.

void CollectOften(Plan& plan, Choices& choices) {
  plan.options.nursery = 512 + 8 * choices.Scaled(512);
  plan.live_bytes = choices.OneOf({2 * kKiB, 4 * kKiB, 16 * kKiB});
  plan.longest_run = 32;
}

void CollectSometimes(Plan& plan, Choices& choices) {
  plan.style = Style::kCollectSometimes;
  plan.options.nursery = 8 * kKiB + 8 * choices.Scaled(32 * kKiB);
  plan.live_bytes = *plan.options.nursery * choices.Between(1, 3);
  plan.longest_run = plan.live_bytes / 64;
  plan.most_operations *= 3;
}

void Stress(Plan& plan, Choices& choices) {
  CollectOften(plan, choices);
  plan.style = Style::kStress;
  if (choices.OneIn(2)) plan.options.nursery.reset();
  plan.options.stress = 1 + choices.Scaled(100);
  plan.options.seed = choices.Below(1000);
}

void ReachTheLimit(Plan& plan, Choices& choices) {
  const size_t limit = kMiB + 4 * kKiB * choices.Scaled(512);
  plan.options.heap_limit = limit;
  if (choices.OneIn(2)) plan.options.nursery = choices.Between(4, 32) * 4 * kKiB;
  plan.style = Style::kReachTheLimit;
  plan.changes_limit = !choices.OneIn(3);
  if (plan.changes_limit) plan.options.address_space = 256 * kMiB;
  plan.hoard_bytes = plan.live_bytes = SIZE_MAX;
  plan.usual_array_bytes = choices.OneOf({64 * kWordBytes, 4 * kKiB, 8 * kKiB});
  plan.large_one_in = choices.OneOf({4, 32, 1000});
  plan.longest_run = 256;
  plan.most_operations *= 4;
  plan.most_work *= 4;
}

// The adaptive nursery changes its ways only after megabytes of nearly total survival.
void Outgrow(Plan& plan, Choices& choices) {
  plan.style = Style::kOutgrow;
  plan.hoard_bytes = choices.Between(12, 18) * kMiB;
  plan.live_bytes = kMiB;
  plan.usual_array_bytes = choices.OneOf({1024, 2048});
  plan.large_one_in = 1000;
  plan.longest_run = 4000;
  plan.most_operations = 600'000;
  plan.most_work *= 20;
}

void ChooseSurroundings(Plan& plan, Choices& choices) {
  const Mode mode =
      choices.OneOf({Mode::kGenerational, Mode::kGenerational, Mode::kSemispace, Mode::kMarkSweep});
  plan.options.mode = mode;
  plan.host.skips_barriers = mode != Mode::kGenerational && choices.OneIn(3);
  plan.host.forbids_moves = mode == Mode::kMarkSweep && choices.OneIn(3);
  plan.encoding = ChooseEncoding(choices);
  plan.host.reference_tags = plan.encoding.tags;

  if (choices.OneIn(4)) plan.environment.page_bytes = choices.OneOf({16 * kKiB, 64 * kKiB});
  if (choices.OneIn(3)) plan.environment.mark_stack_entries = choices.Between(4, 32);
  plan.host.exact_roots = !choices.OneIn(4);
  plan.has_raw_words = !plan.host.exact_roots || choices.OneIn(2);
  plan.environment.cementing_cost = choices.OneOf({0, 1, 4});
  plan.environment.portable_card_scan = choices.OneIn(3);
  plan.environment.always_compacts = choices.OneIn(2);
  plan.environment.cures_nepotism = choices.OneIn(4);
  plan.logs_slots = choices.OneIn(2);
  if (choices.OneIn(6)) plan.environment.weak_list_entries = choices.Between(1, 8);
}

void ChoosePauses(Plan& plan, Choices& choices) {
  plan.environment.counts_time = true;
  if (plan.host.skips_barriers || plan.options.mode == Mode::kSemispace) return;
  if (choices.OneIn(6)) return;
  // A short target caps eden, which then cannot be outgrown.
  plan.options.pause_target = std::chrono::microseconds(plan.style == Style::kOutgrow
                                                            ? choices.OneOf({0, 2000})
                                                            : choices.OneOf({0, 1, 1, 1, 8, 200}));
  // The checker verifies the marks themselves, so it need not wait for a lost object to be used.
  if (plan.options.pause_target == std::chrono::microseconds(1))
    plan.options.check |= choices.OneIn(8);
  plan.has_finalizers = !plan.marks_in_steps() || !choices.OneIn(3);
}

void ChooseThreads(Plan& plan, Choices& choices) {
  // Within a pause, helpers start only when there is much to mark.
  const bool may_have_helpers = plan.live_bytes >= 128 * kKiB || choices.OneIn(3);
  plan.options.gc_threads = may_have_helpers ? choices.OneOf({1, 1, 2, 3}) : 1;
  plan.environment.helpers_go_first = plan.options.gc_threads > 1 && choices.OneIn(2);
  plan.environment.round_cards = plan.options.gc_threads == 3 ? 32 : 256;
  if (plan.options.gc_threads > 1 && choices.OneIn(2)) {
    plan.environment.cores = std::exchange(plan.options.gc_threads, 0);
  }
  if (!choices.OneIn(4)) return;
  plan.most_guests = choices.Between(1, 3);
  plan.polls = choices.OneIn(2);
}

}  // namespace

bool Plan::marks_in_steps() const { return internal::PauseTargetOf(options, host).count() != 0; }

Plan ChoosePlan(Choices& choices) {
  Plan plan;
  ChooseSurroundings(plan, choices);
  if (!choices.OneIn(3)) plan.options.heap_limit = 256 * kMiB;
  plan.usual_array_bytes = choices.OneOf({32, 128, 512});
  plan.large_one_in = choices.OneOf({50, 500, 5000});
  plan.watch_one_in = choices.OneOf({1, 4, 32});
  plan.most_operations = 20'000;
  plan.most_work = 2'500'000;

  const size_t percentile = choices.Below(100);
  if (percentile < 30) {
    CollectOften(plan, choices);
  } else if (percentile < 75) {
    CollectSometimes(plan, choices);
  } else if (percentile < 88) {
    Stress(plan, choices);
  } else if (percentile < 98) {
    ReachTheLimit(plan, choices);
  } else {
    Outgrow(plan, choices);
  }
  // A half must hold the live data too, or the program does little but run out of memory.
  if (plan.options.mode == Mode::kSemispace && plan.options.nursery && !plan.tight() &&
      !choices.OneIn(4)) {
    *plan.options.nursery += 2 * plan.live_bytes;
  }
  plan.options.check = choices.OneIn(10);
  ChoosePauses(plan, choices);
  plan.raw_decoys = !plan.options.check && choices.OneIn(2);
  ChooseThreads(plan, choices);
  return plan;
}

std::vector<Feature> FeaturesOf(const Plan& plan) {
  std::vector<Feature> features = {
      {"tiny nursery", plan.options.nursery.value_or(kMiB) <= 5 * kKiB},
      {"adaptive nursery", !plan.options.nursery.has_value()},
      {"default limit", !plan.options.heap_limit.has_value()},
      {"stress", plan.options.stress != 0},
      {"check", plan.options.check},
      {"tight limit", plan.tight()},
      {"raw words", plan.has_raw_words},
      {"early cementing", plan.environment.cementing_cost != 0},
      {"raw decoys", plan.raw_decoys},
      {"16 KiB pages", plan.environment.page_bytes == 16 * kKiB},
      {"64 KiB pages", plan.environment.page_bytes == 64 * kKiB},
      {"tiny mark stack", plan.environment.mark_stack_entries != 0},
      {"always compacts", plan.environment.always_compacts},
      {"always cures nepotism", plan.environment.cures_nepotism},
      {"no memory for weak lists", plan.environment.weak_list_entries != 0},
      {"portable card scan", plan.environment.portable_card_scan},
      {"threads in turn", plan.most_guests != 0},
      {"pause_target off", !plan.marks_in_steps()},
  };
  if (plan.marks_in_steps()) {
    const bool is_tiny = plan.options.pause_target == std::chrono::microseconds(1);
    features.insert(features.end(),
                    {{"default pause_target", !plan.options.pause_target},
                     {"tiny steps under stress", is_tiny && plan.options.stress != 0},
                     {"tiny steps under check", is_tiny && plan.options.check},
                     {"tiny steps at a tight limit", is_tiny && plan.tight()}});
  }
  for (const char* name : EncodingNames()) features.push_back({name, name == plan.encoding.name});
  return features;
}

std::string Describe(const Plan& plan) {
  std::string text = plan.options.ToString();
  for (const Feature& feature : FeaturesOf(plan)) {
    if (feature.present) absl::StrAppend(&text, "; ", feature.name);
  }
  if (plan.host.skips_barriers) text += "; no barriers";
  if (!plan.host.exact_roots) text += "; scanned stacks";
  if (!plan.replays()) text += "; it may not replay exactly, so try it several times";
  return text;
}

}  // namespace tenure::model
