#pragma once

#include <filesystem>

#include "collectors/model/load_options.h"
#include "collectors/model/trace.h"

namespace gapscope {

// Recognises the format by content and reads the file. Throws FileError if it is no usable trace.
Trace load_trace(const std::filesystem::path& file, const LoadOptions& options);

// Whether the file begins as a trace does, for picking traces out of a folder.
bool may_be_trace(const std::filesystem::path& file);

}  // namespace gapscope
