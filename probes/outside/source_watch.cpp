#include "probes/outside/source_watch.h"

#include <unistd.h>

#include <algorithm>

#include "probes/outside/proc.h"

namespace gapscope::outside {

SourceWatch::SourceWatch(rec::Channel& channel, uint32_t root, bool with_text, CodeCopies copies)
    : channel_(channel),
      with_text_(with_text),
      copies_(std::move(copies)),
      job_started_(rec::clock_now(CLOCK_REALTIME) - age_of(root)) {}

std::string SourceWatch::name_of(const std::string& file) const {
  const auto copy = copies_.find(file);
  return copy != copies_.end() ? copy->second.filename().string() : file;
}

void SourceWatch::add(uint32_t pid, uint32_t number, const python::Line& line) {
  const std::lock_guard lock(mutex_);
  wanted_.push_back({pid, number, line});
}

void SourceWatch::poll() {
  std::vector<Wanted> wanted;
  {
    const std::lock_guard lock(mutex_);
    wanted.swap(wanted_);
  }
  std::ranges::stable_sort(wanted, {}, [](const Wanted& one) -> const std::string& { return one.line.file; });
  for (const auto& [pid, number, line] : wanted) {
    // A process that has ended shows no root.
    const bool ended = line.file.starts_with('/') && access(path_within(pid, "/").c_str(), F_OK) != 0;
    const auto copy = copies_.find(line.file);
    const auto [text, in_open_loop] =
        copy != copies_.end()
            ? files_.line_of(copy->second, line.line, UINT64_MAX)
            : files_.line_of(ended ? line.file : path_within(pid, line.file), line.line, job_started_);
    if (!text.empty())
      pen_.write(channel_, rec::SourceText{{}, number, with_text_ ? std::string_view(text) : "", in_open_loop});
  }
}

void SourceWatch::finish() {
  poll();
  pen_.put_down(channel_);
}

}  // namespace gapscope::outside
