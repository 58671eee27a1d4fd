#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace gapscope {

// What every collector is given beside the file.
struct LoadOptions {
  unsigned jobs = 1;
  std::filesystem::path nsys;  // the nsys that exports reports; empty to look for one
  // Called from one thread at a time. `done` runs from 0 to 1, and is negative where it cannot be known.
  std::function<void(std::string_view what, double done)> progress = [](std::string_view, double) {};
};

}  // namespace gapscope
