#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "probes/format/records.h"
#include "probes/outside/proc.h"

namespace gapscope::outside {

// Turns addresses into places in files, which keep their meaning when the process is gone.
class AddressSpaces {
 public:
  // `define` is called once for each module, before a stack names it.
  explicit AddressSpaces(std::function<void(const rec::Module&)> define) : define_(std::move(define)) {}

  // The process is new, or runs a new program.
  void begin(uint32_t pid);

  // 64-bit addresses to pairs of module and offset; valid until the next call. With `guessed`, all but the first
  // come from frame pointers, and the stack ends at the first that is not in code.
  std::string_view portable(uint32_t pid, std::string_view addresses, bool guessed);

  void forget_ended();

 private:
  struct Mapping : outside::Mapping {
    uint32_t module = 0;  // 0 until a stack points here
  };
  struct Space {
    std::vector<Mapping> code;
    int64_t next_reading = 0;
    bool ended = false;
  };

  static void read_maps(uint32_t pid, Space& space);
  static Mapping* find(Space& space, uint64_t address);
  static Mapping* find_afresh(uint32_t pid, Space& space, uint64_t address);
  uint32_t module_of(Mapping& mapping);

  std::function<void(const rec::Module&)> define_;
  std::map<uint32_t, Space> spaces_;
  std::map<std::string, uint32_t> modules_;
  std::string stack_;
};

}  // namespace gapscope::outside
