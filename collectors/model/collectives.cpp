#include "collectors/model/collectives.h"

namespace gapscope {

std::optional<std::string> collective_named(std::string_view kernel) {
  const bool library = kernel.starts_with("nccl") || kernel.starts_with("rccl") || kernel.starts_with("msccl");
  if (!library && !kernel.starts_with("cross_device_reduce")) return std::nullopt;
  for (const char* name : {"AllReduce", "AllGather", "ReduceScatter", "SendRecv", "Broadcast", "Reduce"}) {
    if (kernel.find(name) != std::string_view::npos) return name;
  }
  return "collective";  // RCCL and some NCCL versions run all in one generic kernel
}

}  // namespace gapscope
