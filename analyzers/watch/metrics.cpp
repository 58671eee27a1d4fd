#include "analyzers/watch/metrics.h"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {
namespace {

std::string labels_text(const std::map<std::string, std::string>& labels) {
  std::ostringstream text;
  for (const auto& [name, value] : labels)
    text << (text.tellp() > 0 ? "," : "") << name << '=' << std::quoted(printable(value));
  return text.str();
}

}  // namespace

void write_metrics(const WatchTotals& totals, bool running, const std::map<std::string, std::string>& labels,
                   std::ostream& out) {
  const auto describe = [&](std::string_view name, std::string_view help) {
    out << fmt::format("# HELP gapscope_{0} {1}\n# TYPE gapscope_{0} {2}\n", name, help,
                       name.ends_with("_total") ? "counter" : "gauge");
  };
  const auto write = [&](std::string_view name, std::string_view help, double value) {
    describe(name, help);
    out << fmt::format("gapscope_{}{{{}}} {}\n", name, labels_text(labels), value);
  };
  write("running", "1 until the job ends.", running ? 1 : 0);
  write("hung", "1 while the job is hung.", totals.hung ? 1 : 0);
  if (totals.idle_share)
    write("gpu_idle_ratio", "The share of the last 10 seconds in which the GPU was idle.", *totals.idle_share);
  if (totals.step)
    write("step_seconds", "The duration of a step, estimated from the rate of launches.",
          share_of(*totals.step, kSecond));
  write("launches_total", "Kernels, graphs and copies that the job has launched.",
        static_cast<double>(totals.launches));
  write("bursts_total", "Bursts of full recording.", static_cast<double>(totals.bursts));
  describe("lost_seconds_total", "An estimate of the GPU's idle time, by cause.");
  for (const auto& [cause, lost] : totals.lost) {
    auto with_cause = labels;
    with_cause["cause"] = cause;
    out << fmt::format("gapscope_lost_seconds_total{{{}}} {:.3f}\n", labels_text(with_cause), share_of(lost, kSecond));
  }
}

}  // namespace gapscope
