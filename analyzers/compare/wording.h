// Words that the comparison's sentences and tables share.
#pragma once

#include "analyzers/compare/comparison.h"

namespace gapscope {

std::string time_text(double ns);         // "18.2 µs"
std::string signed_time_text(double ns);  // "+18.2 µs"
std::string change_text(double change);   // "14% more time", "3.6 times as long", "4.9 times as fast"
std::string signed_percent_text(double share);

std::string part_title(const std::string& kind, const std::string& name);  // "Idle: File I/O", "Kernel: gemm"
std::string fact_title(const std::string& key);                            // "ECC"

}  // namespace gapscope
