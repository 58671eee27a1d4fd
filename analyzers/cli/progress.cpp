#include "analyzers/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "analyzers/report/words/terminal.h"

namespace gapscope {

using namespace std::chrono_literals;

Progress::Progress() : enabled_(isatty(STDERR_FILENO) != 0), next_update_(std::chrono::steady_clock::now() + 400ms) {}

Progress::~Progress() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
}

void Progress::operator()(std::string_view what, double done) {
  const auto now = std::chrono::steady_clock::now();
  // Work of unknown length reports only once, so it cannot wait for its turn.
  if (!enabled_ || (now < next_update_ && done >= 0)) return;
  next_update_ = now + 100ms;
  shown_ = true;
  const std::string share = done >= 0 ? fmt::format(" {:.0f}%", done * 100) : "";
  std::fputs(fmt::format("\r\x1b[K{}…{}", printable(shortened(what, 60)), share).c_str(), stderr);
}

}  // namespace gapscope
