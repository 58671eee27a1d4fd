#pragma once

#include <string>

#include "analyzers/diagnose/findings/tally.h"

namespace gapscope {

// What the process that delivers the input does while it is waited for. Empty if nothing fills most of that time.
std::string producer_sentence(const IndexedTrace& index, const Tally& tally);

}  // namespace gapscope
