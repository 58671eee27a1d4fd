// Whose code a stack frame or a thread is, by name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "collectors/model/stacks.h"

namespace gapscope {

enum class Code : uint8_t {
  kProgram,
  kSystem,  // libc, the C++ library, and the profiler's wrappers around them
  kKernel,
  kDriver,
  kInterpreter,
  kManagedRuntime,  // the JVM or .NET, where the symbol says no more
  kCollector,
  kCompiler,
  kTeamRuntime,  // OpenMP or TBB, where a thread spins or sleeps until its team is done
  kSpinLock,
};
constexpr size_t kKindsOfCode = static_cast<size_t>(Code::kSpinLock) + 1;

Code classify_module(std::string_view path);
// The symbol decides where it is telling, and else the module.
Code classify_frame(std::string_view symbol, Code module);

// The profiler's own library, which Code::kSystem includes.
bool is_profiler_module(std::string_view path);
// The language whose interpreter or runtime this binary is, or whose runtime gives a thread this name.
Language language_of_module(std::string_view path);
Language language_of_thread(std::string_view name);

// By the name of its main thread.
bool is_compiler_program(std::string_view name);

enum class FileKind : uint8_t {
  kUnknown,
  kOrdinary,
  kCompilerCache,  // a file that torch.compile writes or reads back
  kStream,         // a pipe, a socket or a device
  kGpu,
};

FileKind classify_path(std::string_view path);

enum class Role : uint8_t { kProgram, kDriver, kProfiler };

Role classify_thread(std::string_view name);
constexpr bool is_backward_thread(std::string_view name) { return name.starts_with("pt_autograd_"); }

// "Writer::close" for "void Writer::close<int>(int, bool) const".
std::string function_name(std::string_view symbol);

}  // namespace gapscope
