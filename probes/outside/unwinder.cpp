#include "probes/outside/unwinder.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>

#include <filesystem>

#include "probes/channel/channel.h"
#include "probes/outside/proc.h"
#include "probes/python/memory.h"

namespace gapscope::outside {
namespace {

constexpr size_t kMostNativeFrames = 96;

const StackCopy& copy_in(void* argument) { return **static_cast<const StackCopy**>(argument); }

// Opening a device could change it. And no debug file is looked for, which could mean asking a server.
constexpr Dwfl_Callbacks kFindFiles{
    .find_elf =
        [](Dwfl_Module*, void**, const char* path, Dwarf_Addr, char**, Elf**) {
          std::error_code gone;
          return std::filesystem::is_regular_file(path, gone) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
        },
    .find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word,
                         char**) { return -1; }};

constexpr Dwfl_Thread_Callbacks kReadCopy{
    .next_thread = [](Dwfl*, void*, void**) { return pid_t{0}; },
    .get_thread = [](Dwfl*, pid_t, void* argument, void** for_thread) { return (*for_thread = argument) != nullptr; },
    .memory_read =
        [](Dwfl*, Dwarf_Addr address, Dwarf_Word* value, void* argument) {
          const StackCopy& copy = copy_in(argument);
          *value = python::field_of<Dwarf_Word>(copy.bytes, address - copy.stack_pointer);
          return address - copy.stack_pointer < copy.bytes.size();
        },
    .set_initial_registers =
        [](Dwfl_Thread* thread, void* argument) {
          for (const auto& [number, value] : copy_in(argument).registers)
            dwfl_thread_state_registers(thread, number, 1, &value);
          dwfl_thread_state_register_pc(thread, copy_in(argument).program_counter);
          return true;
        }};

int add_frame(Dwfl_Frame* frame, void* argument) {
  auto& addresses = *static_cast<std::vector<uint64_t>*>(argument);
  Dwarf_Addr address = 0;
  bool runs_here = false;
  if (!dwfl_frame_pc(frame, &address, &runs_here) || addresses.size() == kMostNativeFrames) return DWARF_CB_ABORT;
  addresses.push_back(runs_here ? address : address - 1);
  return DWARF_CB_OK;
}

}  // namespace

void Unwinder::load_modules() {
  next_loading_ = rec::clock_now() + 1000 * rec::kMillisecond;
  modules_ = {dwfl_begin(&kFindFiles), dwfl_end};
  Mapping head;
  for (const Mapping& mapping : mappings_of(pid_)) {
    if (mapping.offset == 0) head = mapping;
    if (mapping.executable && mapping.path == head.path && head.path.starts_with('/'))
      dwfl_report_module(modules_.get(), path_within(pid_, head.path).c_str(), head.start, mapping.end);
  }
  dwfl_report_end(modules_.get(), nullptr, nullptr);
  dwfl_attach_state(modules_.get(), nullptr, static_cast<pid_t>(pid_), &kReadCopy, static_cast<void*>(&copy_));
}

std::vector<uint64_t> Unwinder::unwind(const StackCopy& copy) {
  if (!modules_ ||
      (dwfl_addrmodule(modules_.get(), copy.program_counter) == nullptr && rec::clock_now() >= next_loading_))
    load_modules();
  copy_ = &copy;
  std::vector<uint64_t> addresses;
  dwfl_getthread_frames(modules_.get(), static_cast<pid_t>(pid_), add_frame, &addresses);
  return addresses;
}

}  // namespace gapscope::outside
