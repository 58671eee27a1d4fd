// Where GPUs and their systems differ.
#pragma once

#include <string>

#include "collectors/model/trace.h"

namespace gapscope {

// Windows, and WSL on top of it, collect launches and submit them in batches.
bool batches_launches(const Trace& trace);

// Our own text, which is written in CUDA's terms, in those of the platform.
std::string in_terms_of(Platform platform, std::string text);

}  // namespace gapscope
