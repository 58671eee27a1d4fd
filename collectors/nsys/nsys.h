#pragma once

#include <filesystem>
#include <string_view>

#include "collectors/model/load_options.h"
#include "collectors/model/trace.h"
#include "collectors/sqlite/database.h"

namespace gapscope {

// Nsight Systems' SQLite exports.
inline bool is_nsys_export(const Database& database) { return database.has("StringIds"); }
Trace load_nsys_export(Database& database, const LoadOptions& options);

// Its own report files (.nsys-rep, .qdrep), which only nsys can read. Returns the export, made or found in the cache.
inline bool is_nsys_report(std::string_view head) { return head.starts_with("NVIDIA Tegra Profiler Report"); }
std::filesystem::path export_nsys_report(const std::filesystem::path& report, const LoadOptions& options);

}  // namespace gapscope
