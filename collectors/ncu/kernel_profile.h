// What Nsight Compute's hardware counters say of a kernel.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gapscope {

// Each is a percentage of the unit's peak, the median over the profiled launches.
struct KernelProfile {
  std::string kernel;  // as ncu spells it, with its parameters
  double busiest_atomic_unit = 0;
  double mean_atomic_unit = 0;  // each slice of the L2 cache has one, and an address belongs to one slice
  double compute = 0;
  double memory = 0;
};

// The value of ncu's --metrics that yields a profile.
std::string ncu_metrics();

// Reads the output of `ncu --csv`, from its details page or its raw one. Throws FileError if it has no profile.
std::vector<KernelProfile> read_kernel_profiles(const std::filesystem::path& file);

}  // namespace gapscope
