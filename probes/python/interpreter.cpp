#include "probes/python/interpreter.h"

#include <algorithm>

namespace gapscope::python {
namespace {

constexpr size_t kMostInterpreters = 256;
constexpr size_t kMostThreads = 100'000;
// No structure that we read is larger, so a larger offset is not one.
constexpr uint64_t kLargestOffset = 1 << 20;

// Before 3.11 there is no number to read, but each version brought new functions.
int minor_version(const ReadMemory& read, const FindSymbol& find) {
  if (const Address version = find("Py_Version")) {
    const auto number = read_value<uint32_t>(read, version).value_or(0);
    return number >> 24 == 3 ? static_cast<int>(number >> 16 & 0xff) : 0;
  }
  return find("Py_NewRef") != 0 ? 10 : find("PyCMethod_New") != 0 ? 9 : 8;
}

Layout layout_for(const ReadMemory& read, int minor, Address runtime) {
  constexpr size_t kPublishedSize = 2048;
  constexpr size_t kFreeThreadedFlag = 16;
  const std::string published = minor >= 13 ? read_bytes(read, runtime, kPublishedSize).value_or("") : "";
  const bool free_threaded = field_of<uint64_t>(published, kFreeThreadedFlag) == 1;
  const auto known = std::ranges::find_if(
      known_layouts(), [&](const Layout& one) { return one.minor == minor && one.free_threaded == free_threaded; });
  if (known == known_layouts().end()) {
    throw UnknownInterpreter("this gapscope reads CPython 3." + std::to_string(known_layouts().front().minor) +
                             " to 3." + std::to_string(known_layouts().back().minor) + ", and the program runs " +
                             (minor < 9 ? "an older one" : "3." + std::to_string(minor)));
  }
  Layout layout = *known;
  for (const auto& [field, place] : layout.published) {
    const auto offset = field_of<uint64_t>(published, place);
    // A build for debugging moves every field, and not all of them are published.
    const bool moves_all = field == &Offsets::type && offset != static_cast<uint64_t>(layout.at.type);
    if (!published.starts_with("xdebugpy") || offset > kLargestOffset || moves_all)
      throw UnknownInterpreter("this build of CPython is laid out in a way that gapscope does not know");
    layout.at.*field = static_cast<int>(offset);
  }
  return layout;
}

}  // namespace

std::unique_ptr<Interpreter> Interpreter::attach(ReadMemory read, const FindSymbol& find, NumberLine number) {
  const Address runtime = find(kRuntimeSymbol);
  if (!read_value<Address>(read, runtime)) return nullptr;
  Layout layout = layout_for(read, minor_version(read, find), runtime);
  auto interpreter = std::make_unique<Interpreter>(std::move(read), std::move(layout), runtime, std::move(number));
  interpreter->list_threads();
  return interpreter->threads_.empty() ? nullptr : std::move(interpreter);
}

void Interpreter::list_threads() {
  const ReadMemory& read = objects_.read;
  const Offsets& at = objects_.at;
  std::map<Address, StackReader> listed;
  Address interpreter = read_pointer(read, runtime_ + at.interpreters);
  for (size_t i = 0; interpreter != 0 && i < kMostInterpreters; ++i) {
    // The first that was made is the last of the list.
    main_interpreter_ = interpreter;
    Address state = newest_thread_ = read_pointer(read, interpreter + at.threads);
    while (state != 0 && listed.size() < kMostThreads && !listed.contains(state)) {
      const std::string bytes =
          read_bytes(read, state, std::max(at.next_thread, at.thread_interpreter) + sizeof(Address)).value_or("");
      if (field_of<Address>(bytes, at.thread_interpreter) != interpreter) break;
      if (auto known = threads_.extract(state)) listed.insert(std::move(known));
      listed.try_emplace(state, objects_, codes_, interpreter, state);
      state = field_of<Address>(bytes, at.next_thread);
    }
    interpreter = read_pointer(read, interpreter + at.next_interpreter);
  }
  threads_ = std::move(listed);
}

bool Interpreter::has_new_thread() const {
  return read_pointer(objects_.read, main_interpreter_ + objects_.at.threads) != newest_thread_;
}

// From libc's own record, since Python has none before 3.11, and at first did not renew it after a fork.
std::array<uint32_t, 3> Interpreter::possible_ids(const StackReader& thread) const {
  constexpr size_t kInPthread[] = {0x2d0, 0xd0, 0x30};  // glibc on x86-64, glibc on other machines, and musl
  std::array<uint32_t, std::size(kInPthread)> ids{};
  std::array<Piece, ids.size()> pieces;
  for (size_t i = 0; i < ids.size(); ++i)
    pieces[i] = {thread.pthread() + kInPthread[i], {reinterpret_cast<char*>(&ids[i]), sizeof ids[i]}};
  objects_.read(pieces);
  return ids;
}

bool Interpreter::is_collecting() const {
  return read_value<int32_t>(objects_.read, main_interpreter_ + objects_.at.collector + objects_.at.collecting) == 1;
}

Interpreter::Gil Interpreter::gil() const {
  const Offsets& at = objects_.at;
  const Address start = at.gil_pointer != kAbsent ? read_pointer(objects_.read, main_interpreter_ + at.gil_pointer)
                                                  : runtime_ + at.gil_in_runtime;
  const std::string bytes = read_bytes(objects_.read, start, at.gil_size).value_or("");
  return {start, start + bytes.size(),
          field_of<int32_t>(bytes, at.gil_locked) > 0 ? field_of<Address>(bytes, at.gil_holder) : 0};
}

}  // namespace gapscope::python
