// The libFuzzer target of scripts/fuzz-recording. Its input is read both as a file's blocks and, since a checksum
// would stop nearly every mutation there, as the records inside one.
#include <sstream>

#include "collectors/recording/assembler.h"
#include "collectors/recording/recording.h"
#include "collectors/support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace gapscope;
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  try {
    std::istringstream file(rec::file_header() + bytes);
    load_recording(file, "fuzz", {});
  } catch (const FileError&) {
  }
  recording::Assembler assembler;
  assembler.add_block(bytes);
  if (assembler.has_session()) std::move(assembler).finish(rec::Ending::kWhole, 1);
  return 0;
}
