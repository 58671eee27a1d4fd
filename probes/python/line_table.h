#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gapscope::python {

// The line of the instruction that lies `offset` bytes into a code object's bytecode. 0 for one that has no line, and
// nothing if the table shows that there is no such instruction.
std::optional<uint32_t> line_at(int minor, std::string_view table, int first_line, uint64_t offset);

}  // namespace gapscope::python
