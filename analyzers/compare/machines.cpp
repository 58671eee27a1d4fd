#include "analyzers/compare/machines.h"

#include <cmath>
#include <set>
#include "analyzers/compare/odd_value.h"
#include "analyzers/report/words/facts.h"

namespace gapscope {
namespace {

using machine::Measurement;

// Identical machines report slightly different amounts of memory.
constexpr double kFactTolerance = 0.005;
// Two probes of one machine may differ by this share.
constexpr double kMeasurementNoise = 0.1;

}  // namespace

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

bool facts_differ(const Fact* a, const Fact* b) {
  if (a == nullptr || b == nullptr) return false;
  const auto x = as_number(*a);
  const auto y = as_number(*b);
  return x && y ? std::abs(*x - *y) > kFactTolerance * std::max(std::abs(*x), std::abs(*y)) : *a != *b;
}

bool is_momentary(std::string_view key) { return key == "gpu_clock_mhz"; }

const Measurement* measurement_of(const Run& run, const std::string& key) {
  for (const Measurement& measurement : run.measurements) {
    if (measurement.key == key && measurement.spread.median > 0) return &measurement;
  }
  return nullptr;
}

bool measurements_differ(const Measurement& a, const Measurement& b) {
  const auto& [low, high] =
      std::minmax(a.spread, b.spread, [](const auto& x, const auto& y) { return x.median < y.median; });
  return high.median > (1 + kMeasurementNoise) * low.median && high.median > low.p90 && low.median < high.p10;
}

std::vector<FactRow> differing_facts(const std::vector<Run>& runs) {
  std::set<std::string> keys;
  for (const Run& run : runs) {
    for (const auto& [key, fact] : run.facts) {
      for (const Run& other : runs) {
        if (!is_momentary(key) && facts_differ(&fact, fact_of(other, key))) keys.insert(key);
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
    if (const auto odd = odd_value(medians, kMeasurementNoise); odd && row.differs) row.odd_one_out = places[*odd];
    if (known.size() >= 2) rows.push_back(std::move(row));
  };
  for (const Run& run : runs) {
    for (const Measurement& measurement : run.measurements) {
      if (seen.insert(measurement.key).second) add_row(measurement);
    }
  }
  return rows;
}

}  // namespace gapscope
