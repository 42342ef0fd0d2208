// Timing, and printing what was timed.
#ifndef BENCH_STUDIES_COMMON_REPORT_H_
#define BENCH_STUDIES_COMMON_REPORT_H_

#include <chrono>
#include <string>
#include <vector>

namespace tenure::studies {

template <class Work>
double Seconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The sample that `share` of the others are below. There must be at least one.
double Quantile(std::vector<double> samples, double share);
inline double Median(const std::vector<double>& samples) { return Quantile(samples, 0.5); }

// Markdown, aligned so that a terminal can show it too. The first row is the heading.
using Table = std::vector<std::vector<std::string>>;
void PrintTable(const std::string& title, Table table);

}  // namespace tenure::studies

#endif  // BENCH_STUDIES_COMMON_REPORT_H_
