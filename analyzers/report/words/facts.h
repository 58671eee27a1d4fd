// A machine's facts as people read them.
#pragma once

#include "collectors/model/trace.h"

namespace gapscope {

std::string fact_title(const std::string& key);                 // "ECC" for "ecc_enabled"
std::string fact_text(std::string_view key, const Fact& fact);  // "on", "4.00 ms"

}  // namespace gapscope
