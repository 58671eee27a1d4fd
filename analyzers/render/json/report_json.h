#pragma once

#include <filesystem>
#include <ostream>

#include "analyzers/report/report.h"

namespace gapscope {

// `indent` of -1 writes one line.
void write_json(const Report& report, std::ostream& out, int indent = 1);

// Throws FileError if the file is no report, or one of a newer schema.
Report read_json_report(const std::filesystem::path& file);

}  // namespace gapscope
