#include "inspect/census.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "core/object.h"
#include "inspect/escape.h"
#include "inspect/reachability.h"

namespace tenure::internal {

std::vector<CensusEntry> CountByType(const ObjectGraph& graph) {
  std::vector<CensusEntry> census;
  absl::flat_hash_map<std::string, size_t> positions;
  FindReachable(graph, [&](const Arrival& arrival) {
    const std::string_view type = graph.TypeName(arrival.object);
    const auto [position, is_new] =
        positions.try_emplace(absl::string_view(type.data(), type.size()), census.size());
    if (is_new) census.push_back({std::string(type)});
    CensusEntry& entry = census[position->second];
    ++entry.objects;
    entry.bytes += Object::FromReference(arrival.object).bytes();
    return true;
  });
  std::sort(census.begin(), census.end(), [](const CensusEntry& a, const CensusEntry& b) {
    return std::tie(b.bytes, a.type) < std::tie(a.bytes, b.type);
  });
  return census;
}

void WriteCensus(const std::vector<CensusEntry>& census, uint64_t allocated_bytes,
                 OutputFile& file) {
  file.Write(R"({"allocated_bytes":)", allocated_bytes, R"(,"types":[)");
  const char* separator = "";
  for (const CensusEntry& entry : census) {
    file.Write(separator, R"({"type":)", JsonString(entry.type), R"(,"objects":)", entry.objects,
               R"(,"bytes":)", entry.bytes, "}");
    separator = ",";
  }
  file.Write("]}\n");
}

}  // namespace tenure::internal
