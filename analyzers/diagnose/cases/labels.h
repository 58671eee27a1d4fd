#pragma once

#include "analyzers/diagnose/blame/tally.h"

namespace gapscope {

// The frames beneath the program's line say what the time is for. Each is a Python label (names/python.h), or
// "BINARY:SYMBOL" for native code, and has its share of the tally's time.
std::map<std::string, double> labels_of(const IndexedTrace& index, const Tally& tally);

}  // namespace gapscope
