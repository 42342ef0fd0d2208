// The scaling studies. Each prints a table.
#ifndef BENCH_STUDIES_SCALING_SCALING_H_
#define BENCH_STUDIES_SCALING_SCALING_H_

#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "bench/studies/common/report.h"
#include "tenure/heap.h"

namespace tenure::studies {

void StudyOldSpace();
void StudyLiveData(int rounds);
void StudyIdleHeaps();

struct Pair {
  static constexpr TypeId kTypeId = 1;
  static auto Describe() {
    return Layout<Pair>("Pair").Field("left", &Pair::left).Field("right", &Pair::right);
  }
  Field<Pair*> left;
  Field<Pair*> right;
};

// Times of a small case and a big one. Each pair is taken back to back, so drift cancels in its
// ratio.
struct PairedTimes {
  void Add(double small_seconds, double big_seconds) {
    small.push_back(small_seconds);
    big.push_back(big_seconds);
    ratios.push_back(big_seconds / small_seconds);
  }

  // The median, and the quantiles that leave out `tail` at each end.
  std::string Ratio(double tail) const {
    return absl::StrFormat("%.2f (%.2f-%.2f)", Median(ratios), Quantile(ratios, tail),
                           Quantile(ratios, 1 - tail));
  }

  std::vector<double> small;
  std::vector<double> big;
  std::vector<double> ratios;
};

inline const char* Verdict(bool is_met) { return is_met ? "met" : "missed"; }

}  // namespace tenure::studies

#endif  // BENCH_STUDIES_SCALING_SCALING_H_
