#pragma once

#include "analyzers/diagnose/findings/tally.h"
#include "analyzers/report/report.h"

namespace gapscope {

// The sentences that say why we believe a finding, the strongest first.
std::vector<std::string> evidence_for(const IndexedTrace& index, const Tally& tally);

std::string inside_range_text(std::string_view name);  // the end of a sentence

}  // namespace gapscope
