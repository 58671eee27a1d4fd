#include "collectors/recording/gpu_code.h"

#include <algorithm>

#include "collectors/support/text.h"

namespace gapscope::recording {
namespace {

constexpr std::string_view kGpuLibraries[] = {"libcuda.",      "libcudart",   "libcublas",   "libcudnn",
                                              "libcufft",      "libcusparse", "libcusolver", "libnccl",
                                              "libtorch_cuda", "libc10_cuda", "xla_cuda"};

bool is_cuda_call(std::string_view symbol) {
  const size_t prefix = symbol.starts_with("cuda") ? 4 : symbol.starts_with("cu") ? 2 : symbol.size();
  return prefix < symbol.size() && std::isupper(static_cast<unsigned char>(symbol[prefix])) != 0;
}

}  // namespace

GpuCode gpu_code_in(const Trace& trace, StackId stack) {
  GpuCode code;
  for (const Frame& frame : trace[stack]) {
    const std::string_view module = base_name(trace[frame.module]);
    const std::string& symbol = trace[frame.symbol];
    if (module.starts_with("libnvrtc") || module.starts_with("libnvidia-ptxjit")) return {};
    if (is_cuda_call(symbol) && (holds(symbol, "Synchronize") || (holds(symbol, "Memcpy") && !holds(symbol, "Async"))))
      code.kind = GpuCode::Kind::kWaits;
    if (is_cuda_call(symbol)) code.call = frame.symbol;
    // While the backward pass runs on a thread of its own, its caller waits in the engine.
    const bool launches =
        is_cuda_call(symbol) || holds(symbol, "torch::autograd::Engine::") ||
        std::ranges::any_of(kGpuLibraries, [&](std::string_view name) { return module.starts_with(name); });
    if (launches) code.kind = std::max(code.kind, GpuCode::Kind::kLaunches);
  }
  return code;
}

void add_unended_cuda_calls(Trace& trace) {
  for (const Device& device : trace.devices) {
    if (!device.unended) continue;
    for (Thread& thread : trace.threads) {
      if (thread.pid != trace[device.unended->launcher].pid) continue;
      const Ns free_from = thread.cuda_calls.empty() ? 0 : thread.cuda_calls.back().end;
      // The outermost call is the program's, and a stack that is cut short lacks it.
      const Sample* deepest = nullptr;
      for (const Sample& one : thread.samples) {
        const bool waits =
            one.time > std::midpoint(free_from, *trace.end) && gpu_code_in(trace, one.stack).call != StringId::kEmpty;
        if (waits && (deepest == nullptr || trace[one.stack].size() > trace[deepest->stack].size())) deepest = &one;
      }
      if (deepest != nullptr)
        thread.cuda_calls.push_back({{free_from, *trace.end + 1}, gpu_code_in(trace, deepest->stack).call});
    }
  }
}

}  // namespace gapscope::recording
