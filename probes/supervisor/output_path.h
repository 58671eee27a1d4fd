#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace gapscope::supervisor {

// "run.rank3.gapscope" for "run.gapscope"
std::filesystem::path with_rank(std::filesystem::path file, std::optional<int64_t> rank);

// Where to record. If the user names no file, this picks a name that is free and makes that file, so that no other
// recording which starts at the same moment can pick it too.
std::filesystem::path claim_output_path(const std::optional<std::string>& asked, const std::string& program,
                                        std::optional<int64_t> rank);

}  // namespace gapscope::supervisor
