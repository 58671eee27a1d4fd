#include "probes/outside/stack_numbers.h"

namespace gapscope::outside {
namespace {

// A run of weeks may make new code all the time. What is forgotten is defined again under a new number.
constexpr size_t kMostRemembered = 500'000;

}  // namespace

uint32_t StackNumbers::of_line(uint32_t pid, const python::Line& line) {
  if (const auto known = lines_.find(line); known != lines_.end()) return known->second;
  const std::string file = sources_.name_of(line.file);
  if (!pen_.write(channel_, rec::PythonLine{{}, last_line_ + 1, line.function, file, line.line, line.forwards}))
    return 0;
  if (lines_.size() == kMostRemembered) lines_.clear();
  lines_.emplace(line, ++last_line_);
  sources_.add(pid, last_line_, line);
  return last_line_;
}

std::optional<uint32_t> StackNumbers::of_stack(const std::vector<uint32_t>& lines) {
  if (stacks_.size() >= kMostRemembered) stacks_.clear();
  uint32_t stack = 0;
  for (size_t depth = lines.size(); depth-- > 0;) {
    uint32_t& known = stacks_[uint64_t{lines[depth]} << 32 | stack];
    if (known == 0) {
      if (!pen_.write(channel_, rec::PythonStack{{}, last_stack_ + 1, lines[depth], stack})) return std::nullopt;
      known = ++last_stack_;
    }
    stack = known;
  }
  return stack;
}

}  // namespace gapscope::outside
