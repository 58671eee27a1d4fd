// The recordings of `gapscope record`.
#pragma once

#include <filesystem>
#include <istream>
#include <string_view>

#include "collectors/model/load_options.h"
#include "collectors/model/trace.h"

namespace gapscope {

bool is_recording(std::string_view first_bytes);

// Reads as much as is sound, and warns of the rest. Throws FileError if nothing is.
Trace load_recording(const std::filesystem::path& file, const LoadOptions& options);
Trace load_recording(std::istream& stream, const std::filesystem::path& name, const LoadOptions& options);

// Appends the functions and source lines that the stacks point to, so that the recording can leave this machine.
// Leaves the file as it is if it would grow past `max_bytes`, or if it is incomplete.
void append_symbols(const std::filesystem::path& file, uint64_t max_bytes = UINT64_MAX, bool with_source = true);

}  // namespace gapscope
