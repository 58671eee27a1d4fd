#include "collectors/recording/graph_nodes.h"

#include <algorithm>
#include <iterator>

namespace gapscope::recording {
namespace {

constexpr Ns kLongestPauseInGraph = 60 * kSecond;  // correlation ids come round again after some hours

bool may_be_node(const GpuWork& work) { return work.kind == WorkKind::kGraph && work.launch != 0; }

}  // namespace

void join_graph_nodes(Trace& trace) {
  const auto launch_of = [&](const GpuWork& node) { return std::pair(trace[node.stream].pid, node.launch); };
  for (Device& device : trace.devices) {
    std::vector<GpuWork> nodes;
    std::ranges::copy_if(device.work, std::back_inserter(nodes), may_be_node);
    std::erase_if(device.work, may_be_node);
    std::ranges::sort(nodes, {}, [&](const GpuWork& node) { return std::pair(launch_of(node), node.start); });
    GpuWork* graph = nullptr;
    for (const GpuWork& node : nodes) {
      if (graph != nullptr && launch_of(node) == launch_of(*graph) && node.start - graph->end < kLongestPauseInGraph) {
        graph->end = std::max(graph->end, node.end);
      } else {
        graph = &device.work.emplace_back(node);
      }
    }
  }
}

}  // namespace gapscope::recording
