#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace gapscope::outside {

// For code that has no file, such as a notebook's cell: from the file name that Python gives it to a copy of its text.
// The report calls the code by the copy's name.
using CodeCopies = std::map<std::string, std::filesystem::path>;

}  // namespace gapscope::outside
