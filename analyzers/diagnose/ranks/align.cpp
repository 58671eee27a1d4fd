#include "analyzers/diagnose/ranks/align.h"

#include <numeric>

#include "collectors/support/statistics.h"

namespace gapscope::ranks {
namespace {

constexpr size_t kLandmarks = 12;
constexpr size_t kNeighboursScored = 48;
constexpr size_t kTriedInFull = 3;
// The offset follows this part of each miss, so that one stray end cannot pull it away.
constexpr Ns kDriftDamping = 8;

// A guess that these two are one collective.
using Anchor = std::pair<uint32_t, uint32_t>;

// The ending of this kind nearest to `time` within `tolerance`, or -1. `at` is where the search starts, and ends.
ptrdiff_t nearest_ending(const std::vector<Ending>& endings, Ending wanted, Ns tolerance, ptrdiff_t& at) {
  constexpr ptrdiff_t kMostLookedAt = 16;
  while (at > 0 && endings[at - 1].time >= wanted.time - tolerance) --at;
  while (at < std::ssize(endings) && endings[at].time < wanted.time - tolerance) ++at;
  ptrdiff_t best = -1;
  for (ptrdiff_t i = at; i < std::min(std::ssize(endings), at + kMostLookedAt); ++i) {
    const Ns distance = std::abs(endings[i].time - wanted.time);
    if (endings[i].time > wanted.time + tolerance) break;
    if (endings[i].kind == wanted.kind && (best < 0 || distance < std::abs(endings[best].time - wanted.time))) best = i;
  }
  return best;
}

// 1 for ends that coincide, falling to nearly 0 at the tolerance.
double closeness(Ns miss, Ns tolerance) {
  const double ratio = 4 * static_cast<double>(miss) / static_cast<double>(tolerance);
  return 1 / (1 + ratio * ratio);
}

Ns offset_at(const Endings& reference, const Endings& other, const Anchor& anchor) {
  return reference.all()[anchor.first].time - other.all()[anchor.second].time;
}

// From the anchor's neighbours alone, where drift has not yet added up.
double quick_score(const Endings& reference, const Endings& other, const Anchor& anchor) {
  const Ns offset = offset_at(reference, other, anchor);
  const size_t first = anchor.second - std::min<size_t>(anchor.second, kNeighboursScored / 2);
  double score = 0;
  ptrdiff_t at = anchor.first;
  for (size_t i = first; i < std::min(other.all().size(), first + kNeighboursScored); ++i) {
    const Ending wanted{other.all()[i].time + offset, other.all()[i].kind};
    const ptrdiff_t found = nearest_ending(reference.all(), wanted, reference.tolerance(), at);
    if (found >= 0) score += closeness(reference.all()[found].time - wanted.time, reference.tolerance());
  }
  return score;
}

// Walks both ways from the anchor, letting the offset follow the drift of the clocks.
std::pair<double, Alignment> follow_from(const Endings& reference, const Endings& other, const Anchor& anchor) {
  Alignment alignment{offset_at(reference, other, anchor), {anchor}};
  double score = 1;
  for (const ptrdiff_t direction : {1, -1}) {
    Ns offset = alignment.offset;
    ptrdiff_t at = anchor.first;
    ptrdiff_t last = anchor.first;
    for (ptrdiff_t i = anchor.second + direction; i >= 0 && i < std::ssize(other.all()); i += direction) {
      const Ending wanted{other.all()[i].time + offset, other.all()[i].kind};
      const ptrdiff_t found = nearest_ending(reference.all(), wanted, reference.tolerance(), at);
      if (found < 0 || found == last || found == anchor.first) continue;
      const Ns miss = reference.all()[found].time - wanted.time;
      score += closeness(miss, reference.tolerance());
      offset += miss / kDriftDamping;
      last = found;
      alignment.pairs.emplace_back(found, i);
    }
  }
  return {score, std::move(alignment)};
}

std::vector<Anchor> anchors_to_try(const Endings& reference, const Endings& other) {
  const auto same_kind = [&](const Anchor& a) { return reference.all()[a.first].kind == other.all()[a.second].kind; };
  std::vector<std::pair<double, Anchor>> scored;
  for (const uint32_t ours : reference.landmarks()) {
    for (const uint32_t theirs : other.landmarks()) {
      if (same_kind({ours, theirs})) scored.push_back({-quick_score(reference, other, {ours, theirs}), {ours, theirs}});
    }
  }
  std::stable_sort(scored.begin(), scored.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  // In a steady loop a shift by whole steps fits nearly as well, so the plain guesses are always tried, and first.
  std::vector<Anchor> anchors = {{0, 0},
                                 {reference.all().size() - 1, other.all().size() - 1},
                                 {reference.landmarks().front(), other.landmarks().front()}};
  std::erase_if(anchors, [&](const Anchor& anchor) { return !same_kind(anchor); });
  for (size_t i = 0; i < std::min(scored.size(), kTriedInFull); ++i) anchors.push_back(scored[i].second);
  return anchors;
}

}  // namespace

Endings::Endings(std::vector<Ending> sorted) : all_(std::move(sorted)), landmarks_(all_.size()) {
  std::vector<Ns> silences(all_.size());
  for (size_t i = 1; i < all_.size(); ++i) silences[i] = all_[i].time - all_[i - 1].time;
  std::iota(landmarks_.begin(), landmarks_.end(), 0);
  const size_t count = std::min(all_.size(), kLandmarks);
  std::partial_sort(landmarks_.begin(), landmarks_.begin() + count, landmarks_.end(), [&](uint32_t a, uint32_t b) {
    return std::pair{-silences[a], a} < std::pair{-silences[b], b};
  });
  landmarks_.resize(count);
  landmarks_.shrink_to_fit();
  // Well under the usual distance between ends, so that a neighbour is not taken for a match.
  tolerance_ = std::clamp(median(std::move(silences)) / 4, 10 * kUs, kMs);
}

std::optional<Alignment> align(const Endings& reference, const Endings& other) {
  const size_t fewer = std::min(reference.all().size(), other.all().size());
  if (fewer == 0) return std::nullopt;
  std::pair<double, Alignment> best{0, {}};
  for (const Anchor& anchor : anchors_to_try(reference, other)) {
    const auto& known = best.second.pairs;
    if (std::find(known.begin(), known.end(), anchor) != known.end()) continue;
    if (auto tried = follow_from(reference, other, anchor); tried.first > best.first) best = std::move(tried);
  }
  // The anchor always fits. By chance alone, ends that are 4 tolerances apart score about 0.2 each.
  constexpr double kConvincingShare = 0.3;
  if (best.second.pairs.size() < 3 || best.first < kConvincingShare * static_cast<double>(fewer)) return std::nullopt;
  return std::move(best.second);
}

}  // namespace gapscope::ranks
