// A survey of the machine as JSON, which docs/probe.md describes.
#pragma once

#include <filesystem>
#include <ostream>

#include "probes/machine/survey.h"

namespace gapscope {

void write_survey_json(std::ostream& out, const machine::Survey& survey);

// Throws FileError if `gapscope probe` did not write the file.
machine::Survey read_survey(const std::filesystem::path& file);

}  // namespace gapscope
