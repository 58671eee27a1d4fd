#include "analyzers/compare/wording.h"

#include <fmt/core.h>

#include <cmath>

#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {

std::string time_text(double ns) { return duration_text(std::llround(ns)); }

std::string signed_time_text(double ns) { return (ns >= 0.5 ? "+" : "") + time_text(ns); }

std::string signed_percent_text(double share) {
  return std::abs(share) < 0.0005 ? "0.0%" : (share > 0 ? "+" : "") + percent_text(share);
}

std::string amount_text(double count) {
  return count >= 9.95 ? number_text(std::llround(count)) : fmt::format("{:.2g}", count);
}

std::string change_text(double change) {
  if (change >= 1) return fmt::format("{:.1f} times as long", 1 + change);
  if (change <= -0.5) return fmt::format("{:.1f} times as fast", 1 / (1 + change));
  return percent_text(std::abs(change)) + (change < 0 ? " less time" : " more time");
}

std::string for_workload(const std::string& name) { return name.empty() ? "" : " for " + name; }

std::string work_name(const std::string& kind, const std::string& name) {
  return (kind == "tiny_copy" ? "tiny " : "") + shortened(name, kLongestWorkName);
}

std::string part_title(const std::string& kind, const std::string& name) {
  if (kind == "idle") return "Idle: " + title_of_cause(name);
  if (kind == "kernel") return "Kernel: " + work_name(kind, name);
  if (kind == "overlap") return "Saved by overlapping streams";
  if (kind == "other") return "Other GPU work";
  return "GPU: " + work_name(kind, name);
}

std::string measured_text(machine::Unit unit, double value) {
  return unit == machine::Unit::kNanoseconds ? duration_text(std::llround(value)) : bytes_text(value) + "/s";
}

}  // namespace gapscope
