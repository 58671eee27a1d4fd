#include "analyzers/compare/machines.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <set>

#include "analyzers/compare/links.h"
#include "analyzers/compare/wording.h"
#include "analyzers/probe/probe_report.h"
#include "analyzers/words/quantities.h"

namespace gapscope {
namespace {

using machine::Measurement;

const Fact* fact_of(const Run& run, std::string_view key) {
  const auto found = run.facts.find(std::string(key));
  return found != run.facts.end() ? &found->second : nullptr;
}

std::optional<double> as_number(const Fact& fact) {
  if (const auto* flag = std::get_if<bool>(&fact)) return *flag ? 1 : 0;
  if (const auto* whole = std::get_if<int64_t>(&fact)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&fact)) return *real;
  return std::nullopt;
}

// A fact that one run does not know is no difference. Like machines report slightly unlike amounts of memory.
bool facts_differ(const Fact* a, const Fact* b) {
  if (a == nullptr || b == nullptr) return false;
  const auto x = as_number(*a);
  const auto y = as_number(*b);
  return x && y ? std::abs(*x - *y) > 0.005 * std::max(std::abs(*x), std::abs(*y)) : *a != *b;
}

const Measurement* measurement_of(const Run& run, const std::string& key) {
  for (const Measurement& measurement : run.measurements) {
    if (measurement.key == key && measurement.spread.median > 0) return &measurement;
  }
  return nullptr;
}

// Each median must lie outside the bulk of the other's samples.
bool measurements_differ(const Measurement& a, const Measurement& b) {
  const auto& [low, high] =
      std::minmax(a.spread, b.spread, [](const auto& x, const auto& y) { return x.median < y.median; });
  return high.median > 1.1 * low.median && high.median > low.p90 && low.median < high.p10;
}

struct Effect {
  std::string id;  // as Link::effects has them
  bool slower;     // in the run than in the base
  std::string text;
  bool explained = false;
};

std::vector<Effect> measured_effects(const Run& base, const Run& run) {
  std::vector<Effect> effects;
  for (const Measurement& from : base.measurements) {
    const Measurement* to = measurement_of(run, from.key);
    if (to == nullptr || from.spread.median <= 0 || !measurements_differ(from, *to)) continue;
    effects.push_back({"probe:" + from.key,
                       (to->spread.median > from.spread.median) == (from.unit == machine::Unit::kNanoseconds),
                       fmt::format("the probe's “{}” {} → {}", from.what, measured_text(from.unit, from.spread.median),
                                   measured_text(from.unit, to->spread.median))});
  }
  return effects;
}

bool is_suspect(const std::vector<Run>& runs, const Pairing& pairing, const Link::Suspect& suspect, bool slower) {
  const Fact* from = fact_of(runs[pairing.base], suspect.key);
  const Fact* to = fact_of(runs[pairing.run], suspect.key);
  if (!facts_differ(from, to)) return false;
  for (const Run& other : runs) {
    const Fact* theirs = fact_of(other, suspect.key);
    if (pairing.odd && theirs != nullptr && theirs != to && !facts_differ(theirs, to)) return false;
  }
  if (suspect.slower == Link::Slower::kEitherWay) return true;
  return ((as_number(*to) > as_number(*from)) == (suspect.slower == Link::Slower::kWhenHigher)) == slower;
}

bool covers(const Link& link, const Effect& effect) {
  return std::any_of(link.effects.begin(), link.effects.end(),
                     [&](std::string_view start) { return effect.id.starts_with(start); });
}

// `support` joins a candidate that has another effect, but makes none of its own.
std::vector<Candidate> candidates_for(const std::vector<Run>& runs, const Pairing& pairing,
                                      std::vector<Effect>& effects, const std::vector<Effect>& support) {
  std::vector<Candidate> candidates;
  const auto add = [&](const Link& link, bool slower) {
    Candidate candidate{.why = std::string(link.why), .experiment = std::string(link.experiment)};
    for (const Link::Suspect& suspect : link.facts) {
      if (!is_suspect(runs, pairing, suspect, slower)) continue;
      const std::string& key = candidate.facts.emplace_back(suspect.key);
      candidate.difference += fmt::format("{}{} {} → {}", candidate.facts.size() > 1 ? ", " : "", fact_title(key),
                                          fact_text(key, *fact_of(runs[pairing.base], key)),
                                          fact_text(key, *fact_of(runs[pairing.run], key)));
    }
    const auto fits = [&](const Effect& effect) {
      return !candidate.facts.empty() && effect.slower == slower && covers(link, effect);
    };
    for (Effect& effect : effects) {
      if (!fits(effect)) continue;
      effect.explained = true;
      candidate.effects.push_back(effect.text);
    }
    if (candidate.effects.empty()) return;
    for (const Effect& effect : support) {
      if (fits(effect)) candidate.effects.push_back(effect.text);
    }
    candidates.push_back(std::move(candidate));
  };
  for (const Link& link : known_links()) {
    add(link, true);
    add(link, false);
  }
  return candidates;
}

std::string unexplained_text(const Run& base, const Run& run, const std::vector<Effect>& effects,
                             const std::vector<Effect>& measured) {
  std::vector<std::string> open;
  std::set<std::string> related;
  for (const Effect& effect : effects) {
    if (effect.explained) continue;
    open.push_back(effect.text);
    for (const Link& link : known_links()) {
      for (const Effect& other : measured) {
        if (covers(link, effect) && covers(link, other) && other.slower == effect.slower) related.insert(other.text);
      }
    }
  }
  if (open.empty()) return "";
  std::string text = "No known fact about the machines explains " + list_text(open) + ".";
  if (!related.empty()) return text + " It goes with " + list_text({related.begin(), related.end()}) + ".";
  if (!base.measurements.empty() && !run.measurements.empty()) return text;
  return text + " 'gapscope probe' on each reads more facts, and times wake-ups, copies and the disk alone.";
}

}  // namespace

std::vector<FactRow> differing_facts(const std::vector<Run>& runs) {
  std::set<std::string> keys;
  for (const Run& run : runs) {
    for (const auto& [key, fact] : run.facts) {
      for (const Run& other : runs) {
        if (facts_differ(&fact, fact_of(other, key))) keys.insert(key);
      }
    }
  }
  std::vector<FactRow> rows;
  for (const std::string& key : keys) {
    FactRow& row = rows.emplace_back(FactRow{key});
    for (const Run& run : runs) row.values.push_back(run.facts.contains(key) ? fact_text(key, run.facts.at(key)) : "");
  }
  return rows;
}

std::vector<MeasurementRow> measurement_rows(const std::vector<Run>& runs) {
  std::vector<MeasurementRow> rows;
  std::set<std::string> seen;
  const auto add_row = [&](const Measurement& first) {
    MeasurementRow row{first.key, first.what};
    std::vector<const Measurement*> known;
    std::vector<int64_t> places;
    std::vector<double> medians;
    for (const Run& run : runs) {
      const Measurement* measurement = measurement_of(run, first.key);
      row.medians.push_back(measurement != nullptr ? std::optional(measurement->spread.median) : std::nullopt);
      if (measurement == nullptr) continue;
      for (const Measurement* other : known) row.differs |= measurements_differ(*other, *measurement);
      known.push_back(measurement);
      places.push_back(std::ssize(row.medians) - 1);
      medians.push_back(measurement->spread.median);
    }
    if (const auto odd = odd_value(medians, 0.1); odd && row.differs) row.odd_one_out = places[*odd];
    if (known.size() >= 2) rows.push_back(std::move(row));
  };
  for (const Run& run : runs) {
    for (const Measurement& measurement : run.measurements) {
      if (seen.insert(measurement.key).second) add_row(measurement);
    }
  }
  return rows;
}

void explain_by_machine(const std::vector<Run>& runs, const Pairing& pairing, Difference& difference) {
  std::vector<Effect> effects;
  for (const PartChange& part : difference.parts) {
    if (!part.matters) continue;
    effects.push_back({part.kind + ":" + part.name, part.delta_ns() > 0,
                       fmt::format("“{}” ({})", part_title(part.kind, part.name), signed_time_text(part.delta_ns()))});
  }
  const Run& base = runs[pairing.base];
  const Run& run = runs[pairing.run];
  const std::vector<Effect> measured = measured_effects(base, run);
  difference.candidates = candidates_for(runs, pairing, effects, measured);
  const bool other_machine =
      !measured.empty() || std::any_of(base.facts.begin(), base.facts.end(), [&](const auto& fact) {
        return facts_differ(&fact.second, fact_of(run, fact.first));
      });
  if (other_machine) difference.unexplained = unexplained_text(base, run, effects, measured);
}

std::vector<Candidate> explain_measurements(const std::vector<Run>& runs, const Pairing& pairing) {
  std::vector<Effect> effects = measured_effects(runs[pairing.base], runs[pairing.run]);
  return candidates_for(runs, pairing, effects, {});
}

std::optional<size_t> odd_value(const std::vector<double>& values, double noise) {
  const size_t count = values.size();
  if (count < 3) return std::nullopt;
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return values[a] < values[b]; });
  const auto apart = [&](size_t low, size_t high) { return std::log(values[order[high]] / values[order[low]]); };
  const double least = std::log1p(std::max(noise, 0.05));
  if (apart(count - 2, count - 1) > std::max(least, 2 * apart(0, count - 2))) return order.back();
  if (apart(0, 1) > std::max(least, 2 * apart(1, count - 1))) return order.front();
  return std::nullopt;
}

}  // namespace gapscope
