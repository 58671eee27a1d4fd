#include "collectors/model/capabilities.h"

namespace gapscope {

void lack_what_profilers_miss(Capabilities& capabilities) {
  for (const Evidence kind : {Evidence::kWakers, Evidence::kCollections, Evidence::kAllOsCalls}) {
    capabilities.lack(kind, "gapscope record -- YOUR_PROGRAM");
  }
  capabilities.lack(Evidence::kGpuWork, "nsys profile --trace=cuda,nvtx,osrt YOUR_PROGRAM");
  lack_what_nsys_adds(capabilities);
}

void lack_what_nsys_adds(Capabilities& capabilities) {
  capabilities.lack(Evidence::kEarlyLaunches, "nsys profile YOUR_PROGRAM");
  capabilities.lack(Evidence::kWholeGraphs, "nsys profile --cuda-graph-trace=graph YOUR_PROGRAM");
  capabilities.lack(Evidence::kGpuSwitches, "nsys profile --gpuctxsw=true YOUR_PROGRAM");
}

}  // namespace gapscope
