#pragma once

#include <mutex>

#include "probes/channel/pen.h"
#include "probes/format/source_files.h"
#include "probes/outside/code_copies.h"
#include "probes/python/codes.h"

namespace gapscope::outside {

// Records the text of the lines that stacks name. It has a thread of its own, since a network disk may be slow.
class SourceWatch {
 public:
  SourceWatch(rec::Channel& channel, uint32_t root, bool with_text, CodeCopies copies);

  std::string name_of(const std::string& file) const;

  void add(uint32_t pid, uint32_t number, const python::Line& line);  // from any thread
  void poll();
  void finish();

 private:
  struct Wanted {
    uint32_t pid;
    uint32_t number;
    python::Line line;
  };

  rec::Channel& channel_;
  bool with_text_;  // or only what kind of loop each line is in
  CodeCopies copies_;
  rec::Pen pen_;
  uint64_t job_started_;  // on the wall clock
  rec::SourceFiles files_;
  std::mutex mutex_;
  std::vector<Wanted> wanted_;
};

}  // namespace gapscope::outside
