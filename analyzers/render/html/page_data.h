// What the page's script is given: sentences ready to show, and numbers to draw. page/data.d.ts describes it.
#pragma once

#include "analyzers/compare/comparison.h"
#include "analyzers/render/json/fields.h"
#include "analyzers/report/report.h"

namespace gapscope::html {

using json::Value;

// Fit to show, and of bounded length.
std::string shown(std::string_view text, size_t limit = 700);
Value shown_list(const std::vector<std::string>& texts, size_t most = 12);

// As it will stand in the page.
std::string embedded_text(const Value& value);

// The head, the findings and the rest that is read rather than drawn.
Value run_data(const Report& report, const std::string& label);

// Adds what is drawn. Detail that would take it past `bytes` is left out, the least important first.
void add_timeline_data(const Report& report, int64_t wanted_gap, size_t bytes, Value& run);

Value chain_data(const std::vector<Actor>& chain);

// The lines to quote, and the culprit's stack.
Value code_data(const std::optional<Actor>& culprit, const std::vector<LineShare>& lines = {});

Value comparison_data(const Comparison& comparison, size_t bytes);

// Findings past this many share one row.
constexpr size_t kMostFindings = 24;

}  // namespace gapscope::html
