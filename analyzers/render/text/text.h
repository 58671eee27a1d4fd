// The terminal's view of reports, gaps and the catalogue.
#pragma once

#include <span>
#include <string>

#include "analyzers/causes/cause.h"
#include "analyzers/report/report.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {

// One screen, unless `everything` is asked for.
std::string report_text(const Report& report, const TerminalStyle& style, bool everything = false);

std::string story_text(const GapStory& story, const TerminalStyle& style);

std::string topic_text(const Topic& topic, const TerminalStyle& style);
std::string topic_list_text(std::span<const Topic> topics, const TerminalStyle& style);
std::string topic_markdown(const Topic& topic);

}  // namespace gapscope
