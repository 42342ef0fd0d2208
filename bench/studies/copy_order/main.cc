// Times each copy order, and the program's walks over what it leaves.
#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/studies/common/command.h"
#include "bench/studies/common/report.h"
#include "bench/studies/copy_order/copier.h"
#include "bench/studies/copy_order/graph.h"
#include "bench/studies/copy_order/library.h"
#include "bench/studies/copy_order/walks.h"

ABSL_FLAG(std::string, size, "256K,96M", "Sizes of the graphs, separated by commas");
ABSL_FLAG(int, rounds, 3, "Rounds to take the median of. Small graphs get up to 32 times as many");
ABSL_FLAG(std::string, page, "4K", "The page of Moon's scan and of the hierarchical one");
ABSL_FLAG(bool, prefetch, true, "Whether the four orders prefetch");

namespace tenure::studies {
namespace {

struct Shape {
  const char* name;
  Graph (*make)(size_t bytes);
  bool is_searched;
};

constexpr Shape kShapes[] = {
    {"list", Graph::List, false},
    {"1,000 lists", [](size_t bytes) { return Graph::Lists(bytes, 1000); }, false},
    {"binary tree", [](size_t bytes) { return Graph::Tree(bytes, 2); }, true},
    {"8-way tree", [](size_t bytes) { return Graph::Tree(bytes, 8); }, true},
};

enum Step { kFirstCopy, kNextCopy, kTraversal, kSearch, kSteps };
constexpr const char* kStepNames[] = {"copy, scattered", "copy again", "traverse", "search"};

// One contender's nanoseconds per node, for each step and round.
using Samples = std::array<std::vector<double>, kSteps>;

// All the contenders on one graph.
class Race {
 public:
  Race(const Shape& shape, size_t bytes, Copier::Tuning tuning)
      : shape_(shape),
        graph_(shape.make(bytes)),
        copier_(graph_.bytes(), tuning),
        library_(graph_) {}

  void RunRound() {
    for (const Order order : kOrders) {
      copier_.Clear();
      Node* root = graph_.Build([&](size_t slots) { return copier_.Allocate(slots); });
      Samples& samples = samples_[static_cast<int>(order)];
      for (const Step step : {kFirstCopy, kNextCopy}) {
        Record(samples[step], Seconds([&] { root = copier_.Collect(root, order); }));
      }
      Walk(root, samples);
    }
    library_.Build();
    for (const Step step : {kFirstCopy, kNextCopy})
      Record(samples_.back()[step], library_.Collect());
    Walk(library_.root(), samples_.back());
  }

  void AddRows(Table& table) const {
    for (int step = 0; step < (shape_.is_searched ? kSteps : kSearch); ++step) {
      table.push_back({step == 0 ? shape_.name : "", kStepNames[step]});
      for (const Samples& samples : samples_) {
        table.back().push_back(absl::StrFormat("%.1f", Median(samples[step])));
      }
    }
  }

 private:
  void Record(std::vector<double>& samples, double seconds) const {
    samples.push_back(1e9 * seconds / graph_.nodes());
  }

  void Walk(Node* root, Samples& samples) {
    const size_t nodes = graph_.nodes();
    Walked walked;
    Record(samples[kTraversal], Seconds([&] { walked = Traverse(root); }));
    if (walked != Walked{nodes, nodes * (nodes - 1) / 2}) Fail("a traversal missed some nodes");
    if (!shape_.is_searched) return;
    const double seconds = Seconds([&] { walked = Search(root, std::min(nodes, kMiB)); });
    samples[kSearch].push_back(1e9 * seconds / walked.nodes);
    if (walked != searched_.value_or(walked)) Fail("two searches of one graph differ");
    searched_ = walked;
  }

  const Shape& shape_;
  Graph graph_;
  Copier copier_;
  Library library_;
  std::array<Samples, std::size(kOrders) + 1> samples_;  // The library's are last.
  std::optional<Walked> searched_;
};

void Main() {
  const int rounds = CountFlag("rounds", absl::GetFlag(FLAGS_rounds));
  const Copier::Tuning tuning{SizeFlag("page", absl::GetFlag(FLAGS_page), 64, 2 * kMiB),
                              absl::GetFlag(FLAGS_prefetch)};
  if (!std::has_single_bit(tuning.page_bytes)) {
    RefuseFlag("page", absl::GetFlag(FLAGS_page), "it must be a power of two");
  }
  std::vector<size_t> sizes;
  for (const std::string& size : SplitFlag("size", absl::GetFlag(FLAGS_size))) {
    sizes.push_back(SizeFlag("size", size, 64 * kKiB, 4096 * kMiB));
  }

  for (const size_t bytes : sizes) {
    Table table = {{"Shape", "Step"}};
    for (const Order order : kOrders) table[0].emplace_back(OrderName(order));
    table[0].emplace_back("Tenure");
    const size_t repeats = rounds * std::clamp<size_t>(16 * kMiB / bytes, 1, 32);
    for (const Shape& shape : kShapes) {
      absl::FPrintF(stderr, "%s of %s...\n", shape.name, SizeName(bytes));
      Race race(shape, bytes, tuning);
      for (size_t round = 0; round < repeats; ++round) race.RunRound();
      race.AddRows(table);
    }
    PrintTable(absl::StrCat("Nanoseconds per node, in graphs of ", SizeName(bytes), " (median of ",
                            repeats, "):"),
               table);
  }
}

}  // namespace
}  // namespace tenure::studies

int main(int argc, char** argv) {
  tenure::studies::ParseFlags(argc, argv, "compares four orders of copying; see docs/studies.md.");
  tenure::studies::Main();
}
