#include "heap/heap_impl.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "heap/option_rules.h"

namespace tenure::internal {
namespace {

// Every store fires the barrier and finds no cards, and every Local finds its stack full.
void SendEverythingToChecks(MutatorState& state) {
  state.checking = true;
  state.value_mask = state.value_pattern = 0;
  state.covered_begin = 0;
  state.covered_bytes = ~Unaliased{0};
  state.cards[0] = nullptr;
  for (LocalStack& stack : state.locals) stack.limit = 0;
}

}  // namespace

HeapImpl::HeapImpl(const Options& checked, const Host& host, const Encoding& encoding,
                   AddressSpace addresses, const Environment& environment)
    : options(checked),
      mutator(*this),
      spaces(std::move(addresses), encoding, checked, host, environment),
      roots(spaces.types, StateOf(mutator), spaces.addresses.locals, spaces.stopper),
      policy(checked, spaces.budget.limit()),
      provisioner(spaces, policy),
      checker(checked.check, spaces.view, roots, spaces.stopper),
      collector(spaces, roots, policy, provisioner, checker, stats, options.log),
      allocator(
          {StateOf(mutator), spaces, roots, policy, provisioner, collector, checker, pauses, stats},
          StressSchedule(options.stress, options.seed)) {
  options.heap_limit = spaces.budget.limit();
  options.address_space = spaces.addresses.bytes;
  spaces.cards.Install(StateOf(mutator));
  if (options.check) SendEverythingToChecks(StateOf(mutator));
  spaces.budget.set_held_back(policy.large_reserve_bytes());
  provisioner.SizeNursery();
}

absl::StatusOr<std::unique_ptr<Heap>> CreateHeap(const Options& options, const Host& host,
                                                 const Environment& environment) {
  const absl::StatusOr<Options> checked = CheckOptions(options, host);
  if (!checked.ok()) return checked.status();
  const absl::StatusOr<Encoding> encoding = Encoding::Create(host.reference_tags);
  if (!encoding.ok()) return encoding.status();
  absl::StatusOr<AddressSpace> addresses =
      AddressSpace::Reserve(*checked, environment, encoding->address_mask());
  if (!addresses.ok()) return addresses.status();

  auto impl =
      std::make_unique<HeapImpl>(*checked, host, *encoding, *std::move(addresses), environment);
  // Opened now, so that a bad path is refused before the run and a later chdir does not matter.
  if (!options.stats.empty()) {
    impl->stats_file = std::fopen(options.stats.c_str(), "we");
    if (impl->stats_file == nullptr) {
      return absl::InvalidArgumentError(
          absl::StrCat("stats=", options.stats, ": cannot write the file: ", std::strerror(errno)));
    }
  }
  return HeapImpl::Wrap(std::move(impl));
}

}  // namespace tenure::internal
