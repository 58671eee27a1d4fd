#include "analyzers/diagnose/names/platform.h"

#include <boost/algorithm/string/replace.hpp>

namespace gapscope {
namespace {

// In order: the particular before the general.
constexpr std::pair<std::string_view, std::string_view> kRocmTerms[] = {
    {"CUDA_MODULE_LOADING=EAGER", "HIP_ENABLE_DEFERRED_LOADING=0"},
    {"; or share through MPS or MIG", ""},
    {"nvidia-smi", "rocm-smi"},
    {"cudaMallocHost", "hipHostMalloc"},
    {"cudaM", "hipM"},
    {"cudaD", "hipD"},
    {"CUDA", "HIP"},
};

}  // namespace

bool batches_launches(const Trace& trace) {
  return trace.fact_mentions("os", "Windows") || trace.fact_mentions("kernel", "WSL");
}

std::string in_terms_of(Platform platform, std::string text) {
  if (platform == Platform::kCuda) return text;
  for (const auto& [cuda, rocm] : kRocmTerms) boost::replace_all(text, cuda, rocm);
  return text;
}

}  // namespace gapscope
