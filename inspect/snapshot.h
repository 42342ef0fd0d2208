// Writing the reachable objects in V8's .heapsnapshot format.
#ifndef TENURE_INSPECT_SNAPSHOT_H_
#define TENURE_INSPECT_SNAPSHOT_H_

#include "inspect/object_graph.h"
#include "inspect/output_file.h"

namespace tenure::internal {

// Gives up soon after `file` fails.
void WriteSnapshot(const ObjectGraph& graph, OutputFile& file);

}  // namespace tenure::internal

#endif  // TENURE_INSPECT_SNAPSHOT_H_
