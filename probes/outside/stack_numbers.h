#pragma once

#include <map>
#include <unordered_map>

#include "probes/outside/source_watch.h"

namespace gapscope::outside {

// Numbers Python lines and stacks, and defines each in the recording once.
class StackNumbers {
 public:
  StackNumbers(rec::Channel& channel, rec::Pen& pen, SourceWatch& sources)
      : channel_(channel), pen_(pen), sources_(sources) {}

  // 0 if its definition found no room.
  uint32_t of_line(uint32_t pid, const python::Line& line);

  // The lines are innermost first. Nothing if a definition found no room.
  std::optional<uint32_t> of_stack(const std::vector<uint32_t>& lines);

 private:
  rec::Channel& channel_;
  rec::Pen& pen_;
  SourceWatch& sources_;
  std::map<python::Line, uint32_t> lines_;
  std::unordered_map<uint64_t, uint32_t> stacks_;  // by line and callers
  uint32_t last_line_ = 0;
  uint32_t last_stack_ = 0;
};

}  // namespace gapscope::outside
