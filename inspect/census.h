// Counting the reachable objects by type.
#ifndef TENURE_INSPECT_CENSUS_H_
#define TENURE_INSPECT_CENSUS_H_

#include <cstdint>
#include <vector>

#include "inspect/object_graph.h"
#include "inspect/output_file.h"
#include "tenure/inspect.h"

namespace tenure::internal {

std::vector<CensusEntry> CountByType(const ObjectGraph& graph);

// One line of JSON. `allocated_bytes` says how far the run has got.
void WriteCensus(const std::vector<CensusEntry>& census, uint64_t allocated_bytes,
                 OutputFile& file);

}  // namespace tenure::internal

#endif  // TENURE_INSPECT_CENSUS_H_
