#pragma once

#include <ostream>

#include "analyzers/report/words/terminal.h"
#include "probes/machine/survey.h"

namespace gapscope {

void write_survey_text(std::ostream& out, const machine::Survey& survey, const TerminalStyle& style);

}  // namespace gapscope
