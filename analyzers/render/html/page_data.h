// What the page's script is given: sentences ready to show, and numbers to draw. page/data.d.ts describes it.
#pragma once

#include "analyzers/compare/comparison.h"
#include "analyzers/render/json/fields.h"
#include "analyzers/report/listing.h"
#include "analyzers/report/rank_phrases.h"

namespace gapscope::html {

using json::Value;

// Fit to show, and of bounded length.
std::string shown(std::string_view text, size_t limit = 700);
Value shown_list(const std::vector<std::string>& texts, size_t most = 12);

// The first `most` items, each as `describe` has it.
template <typename Items, typename Describe>
Value first_of(const Items& items, size_t most, const Describe& describe) {
  Value list = Value::array();
  for (auto item = items.begin(); item != items.end() && list.size() < most; ++item) list.push_back(describe(*item));
  return list;
}

// As it will stand in the page.
std::string embedded_text(const Value& value);

// A time, and its share of `whole`.
Value cost_data(Ns time, Ns whole);

// The head, the cards and the rest that is read rather than drawn.
Value run_data(const Report& report, const std::string& label);

// Those that the text report lists, and then the largest of the others.
Value finding_cards(const Report& report, const Listing& listing);
Value observation_cards(const Report& report);

Value chain_data(const std::vector<Actor>& chain);

// The lines to quote, and the culprit's stack.
Value code_data(const std::optional<Actor>& culprit, const std::vector<LineShare>& lines = {});

// Adds what is drawn. Detail that would take it past `bytes` is left out, the least important first.
void add_timeline_data(const Report& report, int64_t wanted_gap, size_t bytes, Value& run);

// The rows of the plot of ranks against time.
Value ranks_data(const Report& report, const std::vector<RankRow>& rows, size_t most_bins);

Value comparison_data(const Comparison& original, size_t bytes);

// Names that fit a table's head, one for each of these.
std::vector<std::string> short_run_names(const std::vector<std::string>& labels);

constexpr size_t kMostCards = 24;
constexpr size_t kMostRows = 60;

}  // namespace gapscope::html
