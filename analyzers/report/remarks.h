// What the text and the page both say around the findings.
#pragma once

#include "analyzers/report/report.h"

namespace gapscope {

// Sentences on the time that the figures leave out.
std::string totals_only_text(const Report& report);  // empty unless a flight recorder kept only totals of some
std::string uncounted_ends_text(const Report& report);

// Who stands in one place: "ranks 0-6", "6 threads like worker (707)".
std::string occupants_text(const Place& place);

// The lists of places that are worth showing, each with its heading.
struct PlaceList {
  std::string heading;
  const std::vector<Place>* places = nullptr;
};
std::vector<PlaceList> place_lists(const Report& report, bool everything);

}  // namespace gapscope
