#pragma once

#include "analyzers/diagnose/gaps/steps.h"

namespace gapscope {

// The steps that the repeating GPU work shows. It leaves `typical_ns` open.
Steps steps_from_work(const Trace& trace, const Device& device);

}  // namespace gapscope
