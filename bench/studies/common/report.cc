#include "bench/studies/common/report.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "absl/strings/str_format.h"

namespace tenure::studies {

double Quantile(std::vector<double> samples, double share) {
  std::sort(samples.begin(), samples.end());
  return samples[std::lround(share * static_cast<double>(samples.size() - 1))];
}

void PrintTable(const std::string& title, Table table) {
  std::vector<std::string> rule(table.front().size());
  for (const auto& row : table) {
    for (size_t i = 0; i < row.size(); ++i) {
      rule[i].resize(std::max(rule[i].size(), row[i].size()), '-');
    }
  }
  table.insert(table.begin() + 1, rule);
  absl::PrintF("%s\n\n", title);
  for (const auto& row : table) {
    for (size_t i = 0; i < row.size(); ++i) absl::PrintF("| %-*s ", rule[i].size(), row[i]);
    absl::PrintF("|\n");
  }
  absl::PrintF("\n");
  std::fflush(stdout);
}

}  // namespace tenure::studies
