#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace gapscope::rec {

struct SourceLine {
  std::string text;           // without the white space around it
  bool in_open_loop = false;  // the innermost loop around it is a `while` of Python's that has no deadline
};

class SourceFiles {
 public:
  // Empty if the file cannot be read, or has changed since `loaded`, in
  // nanoseconds since 1970: the program may then be running another line than the file now has there.
  SourceLine line_of(const std::string& path, uint32_t line, uint64_t loaded);

 private:
  struct File {
    std::string path;
    std::vector<std::string> lines;
  };

  std::deque<File> recent_;
};

}  // namespace gapscope::rec
