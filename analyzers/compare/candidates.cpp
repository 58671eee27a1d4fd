#include "analyzers/compare/candidates.h"

#include <fmt/core.h>

#include <set>

#include "analyzers/compare/links.h"
#include "analyzers/compare/machines.h"
#include "analyzers/compare/wording.h"
#include "analyzers/report/words/facts.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

struct Effect {
  std::string id;  // as Link::effects has them
  bool slower;     // in the run than in the base
  std::string text;
  bool explained = false;
};

std::vector<Effect> measured_effects(const Run& base, const Run& run) {
  std::vector<Effect> effects;
  for (const machine::Measurement& from : base.measurements) {
    const machine::Measurement* to = measurement_of(run, from.key);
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
  if (!related.empty()) return text + " It may be related to " + list_text({related.begin(), related.end()}) + ".";
  if (!base.measurements.empty() && !run.measurements.empty()) return text;
  return text +
         " Run 'gapscope probe' on each to collect more facts, and to time wake-ups, copies and the disk in isolation.";
}

}  // namespace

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
        return !is_momentary(fact.first) && facts_differ(&fact.second, fact_of(run, fact.first));
      });
  if (other_machine) difference.unexplained = unexplained_text(base, run, effects, measured);
}

std::vector<Candidate> explain_measurements(const std::vector<Run>& runs, const Pairing& pairing) {
  std::vector<Effect> effects = measured_effects(runs[pairing.base], runs[pairing.run]);
  return candidates_for(runs, pairing, effects, {});
}

}  // namespace gapscope
