#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct Dwfl;
struct Dwfl_Module;

namespace gapscope::recording {

struct SourceFrame {
  std::string function;
  std::string location;  // "file:line", where there is debug information
  std::string source;    // the text of that line, where a recording has it
};

// The symbols and line tables of one ELF file, and of its debug file if one is installed.
class Binary {
 public:
  explicit Binary(const std::string& path);

  // Innermost first; more than one for inlined code, and none for a place that the file says nothing of.
  std::vector<SourceFrame> frames_at(uint64_t file_offset) const;

 private:
  struct Function {
    uint64_t start = 0;
    uint64_t end = 0;
    const char* name = nullptr;
  };
  struct Segment {
    uint64_t offset = 0;
    uint64_t size = 0;
    uint64_t address = 0;
  };

  std::string function_at(uint64_t address) const;

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  std::vector<Segment> segments_;
  std::vector<Function> functions_;  // sorted, because libdw searches its own table from end to end
};

}  // namespace gapscope::recording
