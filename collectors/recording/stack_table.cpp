#include "collectors/recording/stack_table.h"

#include <charconv>

#include "probes/format/file.h"
#include "probes/format/source_files.h"

namespace gapscope::recording {
namespace {

constexpr size_t kMostInlinedFrames = 32;
constexpr size_t kMostFrames = 256;

std::pair<std::string, uint32_t> file_and_line(std::string_view location) {
  const size_t colon = std::min(location.rfind(':'), location.size());
  uint32_t line = 0;
  if (colon < location.size()) std::from_chars(location.begin() + colon + 1, location.end(), line);
  return {std::string(location.substr(0, colon)), line};
}

}  // namespace

void StackTable::add(const rec::Module& module) {
  modules_[module.id] = {std::string(module.path), module.size, module.changed};
}

void StackTable::add(const rec::Symbol& symbol) {
  auto& frames = symbols_[{symbol.module, symbol.offset}];
  if (frames.size() < kMostInlinedFrames)
    frames.push_back({std::string(symbol.function), std::string(symbol.location), std::string(symbol.source)});
}

StackTable::Place StackTable::take_place(std::string_view& stack) {
  const auto module = static_cast<uint32_t>(rec::take_number(stack));
  return {module, rec::take_number(stack)};
}

void StackTable::note_places(std::string_view stack) {
  while (!stack.empty()) places_.insert(take_place(stack));
}

void StackTable::look_up(bool with_source, const std::function<void(const rec::Symbol&)>& found) const {
  rec::SourceFiles sources;
  for (const auto& [id, file] : modules_) {
    auto place = places_.lower_bound({id, 0});
    const rec::Module now = rec::describe_module(id, file.path);
    if (place == places_.end() || place->first != id) continue;
    if (now.size == 0 || now.size != file.size || now.changed != file.changed) continue;
    const Binary binary(file.path);
    for (; place != places_.end() && place->first == id; ++place) {
      for (const SourceFrame& frame : binary.frames_at(place->second)) {
        const auto [path, line] = file_and_line(frame.location);
        const std::string source = with_source ? sources.line_of(path, line, file.changed).text : "";
        found({{}, id, place->second, frame.function, frame.location, source});
      }
    }
  }
}

std::vector<Frame> StackTable::frames_at(const Place& place, StringPool& strings) const {
  const auto module = modules_.find(place.first);
  if (module == modules_.end() || module->second.path.ends_with(std::string("/") + rec::kInterposerLibrary)) return {};
  const StringId path = strings.intern(module->second.path);
  const auto symbols = symbols_.find(place);
  if (symbols == symbols_.end()) return {{.module = path}};
  std::vector<Frame> frames;
  for (const SourceFrame& frame : symbols->second) {
    const auto [file, line] = file_and_line(frame.location);
    frames.push_back({.symbol = strings.intern(frame.function),
                      .module = path,
                      .file = strings.intern(file),
                      .line = line,
                      .source = strings.intern(frame.source)});
  }
  return frames;
}

void StackTable::resolve(Trace& trace) {
  const auto stack = [&](size_t id) -> std::string_view { return stacks_[static_cast<StringId>(id)]; };
  for (size_t id = 0; id < stacks_.size(); ++id) note_places(stack(id));
  if (symbols_.empty()) look_up(false, [this](const rec::Symbol& symbol) { add(symbol); });

  std::map<Place, std::vector<Frame>> frames_of;
  for (const Place& place : places_) frames_of[place] = frames_at(place, trace.strings);
  std::vector<StackId> final_ids;
  for (size_t id = 0; id < stacks_.size(); ++id) {
    std::vector<Frame> frames;
    for (std::string_view rest = stack(id); !rest.empty() && frames.size() < kMostFrames;) {
      std::ranges::copy(frames_of[take_place(rest)], std::back_inserter(frames));
    }
    final_ids.push_back(trace.stacks.intern(frames));
  }
  for (Thread& thread : trace.threads) {
    for (OsCall& call : thread.os_calls) call.stack = final_ids[static_cast<size_t>(call.stack)];
    for (Sample& sample : thread.samples) sample.stack = final_ids[static_cast<size_t>(sample.stack)];
  }
}

}  // namespace gapscope::recording
