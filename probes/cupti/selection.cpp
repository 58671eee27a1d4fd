#include "probes/cupti/selection.h"

#include <algorithm>

namespace gapscope::cupti {
namespace {

// Not KERNEL, which would serialise the GPU. A sync is seen in its API call.
constexpr CUpti_ActivityKind kKinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                         CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET,
                                         CUPTI_ACTIVITY_KIND_OVERHEAD};
constexpr CUpti_ActivityKind kWholeGraphs = CUPTI_ACTIVITY_KIND_GRAPH_TRACE;  // in place of their nodes

// Calls that only read a value, and that frameworks make several times for each launch.
constexpr std::string_view kChatter[] = {"cudaGetDevice_",
                                         "cudaGetDeviceCount",
                                         "cudaGetLastError",
                                         "cudaPeekAtLastError",
                                         "cudaStreamIsCapturing",
                                         "cudaDeviceGetAttribute",
                                         "cudaStreamGetCaptureInfo",
                                         "cudaStreamGetPriority",
                                         "cuStreamIsCapturing",
                                         "cuStreamGetCaptureInfo",
                                         "cuCtxGetCurrent",
                                         "cuCtxGetDevice",
                                         "cuDeviceGet",
                                         "cuGetError",
                                         "cudaGetError",
                                         "cuCtxGetLimit",
                                         "cuDriverGetVersion",
                                         "cuPointerGetAttribute",
                                         "cuGetProcAddress",
                                         "cuDevicePrimaryCtxGetState",
                                         "cuKernelGetAttribute",
                                         "cuKernelGetName",
                                         "cuFuncGetAttribute",
                                         "__cudaPushCallConfiguration",
                                         "__cudaGetKernel",
                                         "__cudaPopCallConfiguration"};
constexpr CUpti_CallbackId kMostCalls = 1500;

struct CallDomain {
  CUpti_CallbackDomain domain;
  CUpti_ActivityKind kind;
  Library::EnableCall Library::*enable_call;
};

constexpr CallDomain kCallDomains[] = {
    {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_ACTIVITY_KIND_RUNTIME, &Library::enable_runtime_call},
    {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_ACTIVITY_KIND_DRIVER, &Library::enable_driver_call},
};

// Returns false if this CUPTI is too old to switch calls one by one.
bool switch_calls(const Library& library, const CallDomain& calls, bool of_chatter, bool on) {
  const Library::EnableCall enable_call = library.*calls.enable_call;
  if (enable_call == nullptr) return false;
  for (CUpti_CallbackId id = 1; id < kMostCalls; ++id) {
    const std::string_view name = library.call_name(calls.domain, id);
    const bool chatter = std::ranges::any_of(kChatter, [&](auto start) { return name.starts_with(start); });
    if (!name.empty() && chatter == of_chatter) enable_call(id, on ? 1 : 0);
  }
  return true;
}

}  // namespace

void enable_records(const Library& library) {
  for (const CUpti_ActivityKind kind : kKinds) library.check(library.cuptiActivityEnable(kind), "record activity");
  if (!library.times_graphs_by_node()) library.check(library.cuptiActivityEnable(kWholeGraphs), "record graphs");
  for (const CallDomain& calls : kCallDomains) {
    // One by one is cheaper: with a whole kind enabled, a call that is then switched off again still costs most of its
    // time. But in mid-run that records nothing.
    if (!library.is_switched && switch_calls(library, calls, false, true)) continue;
    library.check(library.cuptiActivityEnable(calls.kind), "record calls");
    switch_calls(library, calls, true, false);
  }
}

void disable_records(const Library& library) {
  for (const CallDomain& calls : kCallDomains) {
    if (library.is_switched || !switch_calls(library, calls, false, false)) library.cuptiActivityDisable(calls.kind);
  }
  for (const CUpti_ActivityKind kind : kKinds) library.cuptiActivityDisable(kind);
  if (!library.times_graphs_by_node()) library.cuptiActivityDisable(kWholeGraphs);
}

}  // namespace gapscope::cupti
