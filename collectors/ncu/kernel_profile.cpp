#include "collectors/ncu/kernel_profile.h"

#include <charconv>
#include <optional>
#include <sstream>

#include "collectors/support/csv.h"
#include "collectors/support/error.h"
#include "collectors/support/small_file.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

constexpr size_t kMaxCsvBytes = size_t{64} << 20;

constexpr std::pair<const char*, double KernelProfile::*> kMetrics[] = {
    {"lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed", &KernelProfile::busiest_atomic_unit},
    {"lts__d_atomic_input_cycles_active.avg.pct_of_peak_sustained_elapsed", &KernelProfile::mean_atomic_unit},
    {"sm__throughput.avg.pct_of_peak_sustained_elapsed", &KernelProfile::compute},
    {"gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", &KernelProfile::memory},
};
// Earlier reports asked for this in place of the last. GPUs that share the host's memory lack it.
constexpr const char* kEarlierMemoryMetric = "dram__throughput.avg.pct_of_peak_sustained_elapsed";

using Cells = std::vector<std::string>;
using Readings = std::map<std::string, std::vector<double>>;  // by metric

// None if the line is cut short.
Cells cells_of(std::string_view line, char separator) { return take_csv_record(line, separator).value_or(Cells{}); }

// ncu and spreadsheets follow the locale. A percentage has no thousands, so a comma is the decimal mark.
std::optional<double> percentage(std::string text) {
  std::replace(text.begin(), text.end(), ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || *end != '\0' || !std::isfinite(value) || value < 0) return std::nullopt;
  return value;
}

// The table lies among ncu's own messages and the program's output.
class CsvReader {
 public:
  void read_line(const std::string& line) {
    if (line.starts_with("==ERROR==") && ncu_error.empty()) ncu_error = line.substr(0, 300);
    if (const size_t name = line.find("Kernel Name"); name != std::string::npos && name > 1) {
      separator_ = line[name - (line[name - 1] == '"' ? 2 : 1)];
      const Cells header = cells_of(line, separator_);
      columns_.clear();
      for (size_t i = 0; i < header.size(); ++i) columns_[header[i]] = i;
      has_table = has_table || columns_.contains("Kernel Name");
    } else if (has_table) {
      read_row(line);
    }
  }

  bool has_table = false;
  std::string ncu_error;
  std::map<std::string, Readings> kernels;

 private:
  void read_row(const std::string& line) {
    const Cells row = cells_of(line, separator_);
    const auto cell = [&](const char* name) {
      const auto column = columns_.find(name);
      return column != columns_.end() && column->second < row.size() ? row[column->second] : "";
    };
    if (cell("Kernel Name").empty()) return;
    const auto reading_of = [&](const char* metric) {
      return percentage(cell(cell("Metric Name") == metric ? "Metric Value" : metric));
    };
    Readings& readings = kernels[cell("Kernel Name")];
    for (const auto& [metric, field] : kMetrics) {
      auto value = reading_of(metric);
      if (!value && field == &KernelProfile::memory) value = reading_of(kEarlierMemoryMetric);
      if (value) readings[metric].push_back(*value);
    }
  }

  char separator_ = ',';
  std::map<std::string, size_t> columns_;
};

}  // namespace

std::string ncu_metrics() {
  std::string list;
  for (const auto& [metric, field] : kMetrics) list += (list.empty() ? "" : ",") + std::string(metric);
  return list;
}

std::vector<KernelProfile> read_kernel_profiles(const std::filesystem::path& file) {
  const std::string content = read_small_file(file, kMaxCsvBytes);
  if (content.starts_with("NVR"))
    throw FileError(file, "is ncu's own report; export it with 'ncu --import FILE --csv'");
  if (content.starts_with("\xFF\xFE")) throw FileError(file, "is UTF-16, as PowerShell saves it; use ncu's --log-file");
  CsvReader reader;
  std::istringstream lines(content);
  for (std::string line; std::getline(lines, line);) reader.read_line(line.substr(0, line.find('\r')));

  std::vector<KernelProfile> profiles;
  for (auto& [kernel, readings] : reader.kernels) {
    if (readings.size() < std::size(kMetrics)) continue;
    KernelProfile& profile = profiles.emplace_back(KernelProfile{kernel});
    for (const auto& [metric, field] : kMetrics) profile.*field = median(readings[metric]);
  }
  if (!profiles.empty()) return profiles;
  if (!reader.ncu_error.empty()) throw FileError(file, "holds no counters, because ncu failed: " + reader.ncu_error);
  if (!reader.has_table)
    throw FileError(file, "has no table from 'ncu --csv': either it is the wrong file, or no kernel was profiled");
  throw FileError(file, "is cut short or lacks counters; give ncu --metrics " + ncu_metrics());
}

}  // namespace gapscope
