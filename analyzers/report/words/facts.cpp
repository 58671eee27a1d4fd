#include "analyzers/report/words/facts.h"

#include <fmt/format.h>

#include "analyzers/report/words/quantities.h"

namespace gapscope {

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

std::string fact_text(std::string_view key, const Fact& fact) {
  if (const auto* flag = std::get_if<bool>(&fact)) return *flag ? "on" : "off";
  if (const auto* number = std::get_if<int64_t>(&fact)) {
    if (key.ends_with("_ns")) return duration_text(*number);
    if (key.ends_with("_bytes")) return bytes_text(static_cast<double>(*number));
  }
  return std::visit([](const auto& value) { return fmt::to_string(value); }, fact);
}

}  // namespace gapscope
