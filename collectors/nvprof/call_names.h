// nvprof stores CUPTI's callback ids, which never change, in place of the calls' names.
#pragma once

#include <cstdint>
#include <string>

namespace gapscope::nvprof {

// Without version suffixes. Calls that seldom take time, such as those of graphics interop, go by their number.
std::string runtime_call_name(int64_t id);
std::string driver_call_name(int64_t id);

}  // namespace gapscope::nvprof
