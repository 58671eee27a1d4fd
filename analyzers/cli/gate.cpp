#include "analyzers/cli/gate.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {

std::optional<double> gate_limit(const CommandOptions& options) {
  const auto text = options.get<std::string>("fail-above");
  if (!text) return std::nullopt;
  const char* end = text->data() + text->size() - (text->ends_with('%') ? 1 : 0);
  double percent = 0;
  const auto [rest, error] = std::from_chars(text->data(), end, percent);
  if (error != std::errc() || rest != end || !std::isfinite(percent) || percent < 0) {
    options.fail(fmt::format("--fail-above takes a percentage from 0 up, such as 5 or 2.5%, not '{}'", *text));
  }
  return percent / 100;
}

int gate_result(const std::vector<std::string>& failures) {
  for (const std::string& failure : failures) fmt::print(stderr, "gapscope: failed: {}\n", printable(failure));
  return failures.empty() ? 0 : 1;
}

std::vector<std::string> idle_failures(const Report& report, double limit) {
  std::vector<std::string> failures;
  if (report.is_hung()) return {"the job is hung"};
  if (report.span_ns() == 0 || report.devices.front().absent)
    failures.emplace_back("the trace has no GPU work, so the limit cannot be checked");
  for (const DeviceSummary& device : report.devices) {
    const double idle = share_of(device.idle_ns, device.span_ns);
    if (idle <= limit) continue;
    failures.push_back(fmt::format("device {} is idle for {:.2f}% of the time, over the limit of {:g}%{}", device.id,
                                   idle * 100, limit * 100,
                                   device.warm_up ? "; --skip-warm-up leaves out its warm-up" : ""));
  }
  return failures;
}

}  // namespace gapscope
