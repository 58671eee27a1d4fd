// Words that the comparison's sentences and tables share.
#pragma once

#include "analyzers/compare/comparison.h"
#include "probes/machine/survey.h"

namespace gapscope {

constexpr size_t kLongestWorkName = 48;

std::string time_text(double ns);         // "18.2 µs"
std::string signed_time_text(double ns);  // "+18.2 µs"
std::string change_text(double change);   // "14% more time", "3.6 times as long", "4.9 times as fast"
std::string signed_percent_text(double share);
std::string amount_text(double count);  // "1.8", "1,200"

std::string for_workload(const std::string& name);                         // " for gather", or empty
std::string work_name(const std::string& kind, const std::string& name);   // "tiny copy to device"
std::string part_title(const std::string& kind, const std::string& name);  // "Idle: File I/O", "Kernel: gemm"

std::string measured_text(machine::Unit unit, double value);  // "3.73 µs", "43.4 GB/s"

}  // namespace gapscope
