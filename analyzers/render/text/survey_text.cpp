#include <fmt/format.h>

#include <array>
#include <cmath>

#include "analyzers/compare/wording.h"
#include "analyzers/render/text/survey_text.h"
#include "analyzers/report/words/facts.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

// One line of the report. A phrase is shown if all the facts that it names in braces are known.
struct FactLine {
  const char* heading;
  std::vector<std::string_view> phrases;
};

const std::vector<FactLine> kFactLines = {
    {"GPU",
     {"{gpu_name}", "{gpu_memory_bytes}", "{gpu_sm_count} SMs", "copy engines {copy_engines}", "ECC {ecc_enabled}",
      "MIG {mig_enabled}"}},
    {"Driver", {"{driver_version}", "CUDA {cuda_version}", "GPUs {gpu_count}", "persistence mode {persistence_mode}"}},
    {"PCIe", {"generation {pcie_generation} of {pcie_max_generation}", "{pcie_lanes} of {pcie_max_lanes} lanes"}},
    {"Clocks",
     {"SM {gpu_clock_mhz} of {gpu_max_clock_mhz} MHz", "memory {gpu_memory_clock_mhz} MHz",
      "power limit {gpu_power_limit_watts} W"}},
    {"CPU",
     {"{cpu_model}", "{cpu_allowed_count} of {cpu_count} CPUs", "up to {cpu_max_clock_mhz} MHz",
      "governor {cpu_governor}", "SMT {smt_enabled}", "hypervisor {virtual_machine}"}},
    {"Memory",
     {"{memory_bytes}", "NUMA nodes {numa_nodes}", "GPU on node {gpu_numa_node}",
      "transparent huge pages {transparent_huge_pages}", "reserved huge pages {huge_pages_reserved}"}},
    {"System", {"{os}", "Linux {kernel}", "{cpu_architecture}", "clock source {clock_source}"}},
    {"Scheduler",
     {"tick {tick_ns}", "timer slack {timer_slack_ns}", "cgroup CPU quota {cgroup_cpu_limited}",
      "{cgroup_quota_cpus} CPUs' worth"}},
    {"perf", {"scheduler events {perf_allowed}", "paranoid level {perf_paranoid}"}},
    {"Disk",
     {"{file_system}", "{disk_name}", "{disk_model}", "rotational flag {disk_rotational}", "cache {disk_write_cache}"}},
};

std::optional<std::string> filled_in(std::string_view phrase, const machine::Facts& facts) {
  const size_t open = phrase.find('{');
  if (open == std::string_view::npos) return std::string(phrase);
  const size_t close = phrase.find('}');
  const auto fact = facts.find(std::string(phrase.substr(open + 1, close - open - 1)));
  const auto rest = filled_in(phrase.substr(close + 1), facts);
  if (fact == facts.end() || !rest) return std::nullopt;
  return std::string(phrase.substr(0, open)) + fact_text(fact->first, fact->second) + *rest;
}

std::string columns(const std::array<std::string, 6>& cells) {
  return fmt::format("{:<48}{:>11}{:>11}{:>11}{:>11}{:>9}", cells[0], cells[1], cells[2], cells[3], cells[4], cells[5]);
}

std::string measurement_row(const machine::Measurement& measurement) {
  const auto text = [&](double value) { return measured_text(measurement.unit, value); };
  const machine::Spread& spread = measurement.spread;
  const double worst = measurement.unit == machine::Unit::kNanoseconds ? spread.max : spread.min;
  return columns({measurement.what, text(spread.median), text(spread.p10), text(spread.p90), text(worst),
                  number_text(static_cast<int64_t>(spread.samples))});
}

}  // namespace

void write_survey_text(std::ostream& out, const machine::Survey& survey, const TerminalStyle& style) {
  constexpr size_t kHeadingWidth = 11;
  for (const FactLine& line : kFactLines) {
    std::vector<std::string> known;
    for (const std::string_view phrase : line.phrases) {
      if (const auto text = filled_in(phrase, survey.facts)) known.push_back(*text);
    }
    if (known.empty()) continue;
    const std::string body = style.paragraph(fmt::to_string(fmt::join(known, ", ")), kHeadingWidth);
    out << style.paint(fmt::format("{:<{}}", line.heading, kHeadingWidth), Ink::kBold) << body.substr(kHeadingWidth);
  }
  const auto heading = columns({"Measured", "median", "p10", "p90", "worst", "samples"});
  out << "\n" << style.paint(heading, Ink::kBold) << "\n";
  for (const machine::Measurement& measurement : survey.measurements)
    out << printable(measurement_row(measurement)) << "\n";
  if (!survey.skipped.empty()) out << "\n";
  for (const auto& [what, why] : survey.skipped) {
    out << style.paragraph(fmt::format("Not measured: {} ({}).", what, why), 0, 2, Ink::kDim);
  }
}

}  // namespace gapscope
