#include "analyzers/compare/wording.h"

#include <fmt/core.h>

#include <cmath>

#include "analyzers/report/phrases.h"
#include "analyzers/words/quantities.h"
#include "analyzers/words/terminal.h"

namespace gapscope {

std::string time_text(double ns) { return duration_text(std::llround(ns)); }

std::string signed_time_text(double ns) { return (ns >= 0.5 ? "+" : "") + time_text(ns); }

std::string signed_percent_text(double share) {
  return std::abs(share) < 0.0005 ? "0.0%" : (share > 0 ? "+" : "") + percent_text(share);
}

std::string change_text(double change) {
  if (change >= 1) return fmt::format("{:.1f} times as long", 1 + change);
  if (change <= -0.5) return fmt::format("{:.1f} times as fast", 1 / (1 + change));
  return percent_text(std::abs(change)) + (change < 0 ? " less time" : " more time");
}

std::string part_title(const std::string& kind, const std::string& name) {
  if (kind == "idle") return "Idle: " + title_of_cause(name);
  if (kind == "kernel") return "Kernel: " + shortened(name, 48);
  if (kind == "overlap") return "Saved by overlapping streams";
  if (kind == "other") return "Other GPU work";
  return "GPU: " + std::string(kind == "tiny_copy" ? "tiny " : "") + shortened(name, 48);
}

std::string fact_title(const std::string& key) {
  static const std::map<std::string, std::string> kTitles = {
      {"gpu_name", "GPU"}, {"kernel", "OS kernel"}, {"cpu_model", "CPU"}, {"cpu_allowed_count", "allowed CPUs"}};
  static const std::map<std::string, std::string> kWords = {
      {"gpu", "GPU"},   {"cpu", "CPU"},   {"ecc", "ECC"},  {"pcie", "PCIe"}, {"numa", "NUMA"},
      {"cuda", "CUDA"}, {"mig", "MIG"},   {"sm", "SM"},    {"smt", "SMT"},   {"os", "OS"},
      {"mhz", "(MHz)"}, {"watts", "(W)"}, {"enabled", ""}, {"bytes", ""},    {"ns", ""}};
  if (const auto title = kTitles.find(key); title != kTitles.end()) return title->second;
  std::string title;
  for (size_t start = 0, end = 0; start < key.size(); start = end + 1) {
    end = std::min(key.find('_', start), key.size());
    std::string word = key.substr(start, end - start);
    if (const auto known = kWords.find(word); known != kWords.end()) word = known->second;
    if (!word.empty()) title += (title.empty() ? "" : " ") + word;
  }
  return title;
}

}  // namespace gapscope
