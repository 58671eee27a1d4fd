// Which machine facts can explain which effects, and how to find out.
#pragma once

#include <string_view>
#include <vector>

namespace gapscope {

struct Link {
  enum class Slower { kWhenHigher, kWhenLower, kEitherWay };
  struct Suspect {
    std::string_view key;
    Slower slower = Slower::kEitherWay;
  };

  std::vector<Suspect> facts;
  // Each is the start of "kind:name" of a part of a step, or of "probe:key" of a measurement.
  std::vector<std::string_view> effects;
  std::string_view why;
  std::string_view experiment;
};

// The most specific first.
const std::vector<Link>& known_links();

}  // namespace gapscope
