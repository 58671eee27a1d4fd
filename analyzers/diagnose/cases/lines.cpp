#include "analyzers/diagnose/cases/lines.h"

#include <fmt/core.h>

#include <utility>

#include "analyzers/diagnose/names/python.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/support/shares.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// A line of the program's seen in under this share of the stacks, while the rest show none, would mislead.
constexpr double kLeastSeen = 0.25;
constexpr size_t kMostLines = 4;
constexpr double kLeastLineShare = 0.05;
constexpr size_t kMostFramesShown = 128;

std::string function_of(const Trace& trace, StackId own) {
  const Frame& frame = trace[own].front();
  if (frame.language == Language::kNative) return function_name(trace[frame.symbol]);
  for (const Frame& around : trace[own]) {
    if (around.file != frame.file) break;
    if (!is_nameless(trace[around.symbol])) return trace[around.symbol];
  }
  return trace[frame.symbol];
}

}  // namespace

void LineVotes::add(StackId stack, Ns weight) {
  const Frame* own = names_.own_frame(stack);
  // Between two lines, as at the end of a loop, there is nothing to name.
  if (own != nullptr && own->language == Language::kPython && own->line == 0) return;
  total_ += weight;
  FrameId frame = trace_.stacks.innermost(names_[stack].own);
  // A comprehension or a lambda has a frame of its own on its caller's line.
  if (own != nullptr && own->language == Language::kPython)
    frame = first_on_line_.try_emplace({own->file, own->line}, frame).first->second;
  Line& line = lines_[frame];
  line.weight += weight;
  line.stacks[stack] += weight;
}

// The heaviest line of the heaviest function, since a native function's time is spread over many.
const LineVotes::Line* LineVotes::main_line() const {
  std::map<StringId, Ns> functions;
  for (const auto& [frame, line] : lines_) functions[trace_[frame].symbol] += line.weight;
  const Ns unnamed = std::exchange(functions[StringId::kEmpty], 0);
  const auto [function, weight] = heaviest(functions);
  const Line* main = nullptr;
  for (const auto& [frame, line] : lines_) {
    const bool python = trace_[frame].language == Language::kPython;
    const bool may_lead = frame != FrameId::kNone && (python                             ? total_ - unnamed
                                                      : trace_[frame].symbol == function ? weight
                                                                                         : 0) >= kLeastSeen * total_;
    if (may_lead && line.weight > 0 && (main == nullptr || line.weight > main->weight)) main = &line;
  }
  return main;
}

LineShare LineVotes::share_of_line(const Line& line) const {
  const StackId own = names_[heaviest(line.stacks).first].own;
  const Frame& frame = trace_[own].front();
  return {function_of(trace_, own),
          frame.file != StringId::kEmpty ? fmt::format("{}:{}", trace_[frame.file], frame.line) : "",
          trace_[frame.source], share_of(line.weight, total_)};
}

bool LineVotes::fill_in(Actor& actor) const {
  const Line* main = main_line();
  if (main == nullptr) return false;
  LineShare line = share_of_line(*main);
  actor.function = std::move(line.function);
  actor.location = std::move(line.location);
  actor.source = std::move(line.source);
  return true;
}

StackId LineVotes::main_stack() const {
  const Line* main = main_line();
  if (main == nullptr && lines_.contains(FrameId::kNone)) main = &lines_.at(FrameId::kNone);
  return main != nullptr ? heaviest(main->stacks).first : StackId::kNone;
}

FrameId LineVotes::dominant_line() const {
  const auto line =
      std::ranges::find_if(lines_, [&](const auto& entry) { return is_most_of(entry.second.weight, total_); });
  return line != lines_.end() ? line->first : FrameId::kNone;
}

std::vector<LineShare> LineVotes::top_lines() const {
  const Line* main = main_line();
  std::vector<LineShare> top;
  for (const auto& [frame, line] : lines_) {
    if (main != nullptr && frame != FrameId::kNone && (&line == main || line.weight >= kLeastLineShare * total_))
      top.push_back(share_of_line(line));
  }
  std::ranges::stable_sort(top, std::greater(), &LineShare::share);
  top.resize(std::min(top.size(), kMostLines));
  return top;
}

void append_frames(const Trace& trace, const Names& names, StackId stack, bool native_part_only,
                   std::vector<StackFrame>& frames) {
  for (; stack != StackId::kNone && frames.size() < kMostFramesShown; stack = trace.stacks.callers(stack)) {
    const Frame& frame = trace[stack].front();
    if (native_part_only && names.innermost(stack).code == Code::kInterpreter) return;
    const bool python = frame.language == Language::kPython;
    frames.push_back(
        {python || frame.symbol == StringId::kEmpty ? trace[frame.symbol] : function_name(trace[frame.symbol]),
         trace[frame.file != StringId::kEmpty ? frame.file : frame.module],
         frame.line > 0 ? std::optional<int64_t>(frame.line) : std::nullopt, python ? "python" : "native"});
  }
}

}  // namespace gapscope
