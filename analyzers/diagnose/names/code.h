// Whose code a stack frame or a thread is, by name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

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

Code classify_module(std::string_view path);
// The symbol decides where it is telling, and else the module.
Code classify_frame(std::string_view symbol, Code module);

// By the name of its main thread.
bool is_compiler_program(std::string_view name);
// A file that torch.compile writes or reads back.
bool is_in_compiler_cache(std::string_view path);

enum class Role : uint8_t { kProgram, kDriver, kProfiler };

Role classify_thread(std::string_view name);

// "Writer::close" for "void Writer::close<int>(int, bool) const".
std::string function_name(std::string_view symbol);

// "libc.so.6" for "/usr/lib/libc.so.6".
std::string_view base_name(std::string_view path);

}  // namespace gapscope
