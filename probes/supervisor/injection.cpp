#include "probes/supervisor/injection.h"

#include <cstdlib>

#include "probes/channel/channel.h"
#include "probes/cupti/stand_down.h"
#include "probes/format/records.h"

namespace gapscope::supervisor {
namespace {

namespace fs = std::filesystem;

std::string inherited(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string joined(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + ":" + second;
}

bool names_other_tool(const char* variable) {
  const std::string value = inherited(variable);
  return !value.empty() && !fs::path(value).filename().string().starts_with("libgapscope_");
}

void plan_preload(Injection& plan, const fs::path& library) {
  if (!fs::exists(library) || !can_be_preloaded(library)) {
    plan.notes.push_back("Calls to libc are not recorded: " + library.string() +
                         " is missing, or has a space or a colon in its path.");
    return;
  }
  plan.variables["LD_PRELOAD"] = joined(inherited("LD_PRELOAD"), library);
  // AddressSanitizer would end a program in which it is not the first library.
  plan.variables["ASAN_OPTIONS"] = joined("verify_asan_link_order=0", inherited("ASAN_OPTIONS"));
}

void plan_gpu(Injection& plan, const fs::path& folder) {
  if (!fs::exists(folder / cupti::kProbeLibrary)) {
    plan.notes.emplace_back("GPU activity is not recorded: this gapscope was built without the CUDA toolkit.");
  } else if (names_other_tool("CUDA_INJECTION64_PATH") || !inherited("NSYS_PROFILING_SESSION_ID").empty()) {
    plan.notes.emplace_back("GPU activity is not recorded: another profiler is attached, and CUPTI serves only one.");
  } else {
    plan.variables["CUDA_INJECTION64_PATH"] = folder / cupti::kProbeLibrary;
  }
  if (names_other_tool("NVTX_INJECTION64_PATH")) {
    plan.notes.emplace_back("NVTX ranges are not recorded: NVTX_INJECTION64_PATH names another tool.");
  } else if (const fs::path ranges = folder / "libgapscope_ranges.so"; fs::exists(ranges)) {
    plan.variables["NVTX_INJECTION64_PATH"] = ranges;
  }
}

void plan_dotnet(Injection& plan, const fs::path& library) {
  if (inherited("CORECLR_ENABLE_PROFILING") == "1" &&
      (inherited("CORECLR_PROFILER_PATH").empty() || names_other_tool("CORECLR_PROFILER_PATH"))) {
    plan.notes.emplace_back(".NET's collections are not recorded: CORECLR_PROFILER names another profiler.");
  } else if (fs::exists(library)) {
    plan.variables["CORECLR_ENABLE_PROFILING"] = "1";
    // Any class id will do: our library serves whichever it is asked for.
    plan.variables["CORECLR_PROFILER"] = "{7C1B6E52-90A4-4D3F-8B1E-6A9C5C0FE001}";
    plan.variables["CORECLR_PROFILER_PATH"] = library;
  }
}

}  // namespace

Injection plan_injection(const fs::path& probe_folder, const std::string& channel_path) {
  Injection plan{{{rec::kChannelVariable, channel_path}}};
  plan_preload(plan, probe_folder / rec::kInterposerLibrary);
  plan_gpu(plan, probe_folder);
  plan_dotnet(plan, probe_folder / "libgapscope_dotnet.so");
  return plan;
}

}  // namespace gapscope::supervisor
