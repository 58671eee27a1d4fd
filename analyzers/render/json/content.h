#pragma once

#include <filesystem>

namespace gapscope {

enum class Content { kNotJson, kOtherJson, kTrace, kReport, kSurvey, kComparison };

// What a file is, if it is a JSON object. From the first keys alone, since a trace in JSON may have gigabytes.
Content content_of(const std::filesystem::path& file);

}  // namespace gapscope
