#include "analyzers/diagnose/names/code.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "collectors/support/text.h"

namespace gapscope {
namespace {

using Words = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Words prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(), [&](auto prefix) { return text.starts_with(prefix); });
}

bool contains_any(std::string_view text, Words parts) {
  return std::any_of(parts.begin(), parts.end(), [&](auto part) { return text.find(part) != std::string_view::npos; });
}

bool is_collector(std::string_view symbol, Code module) {
  if (module == Code::kManagedRuntime) {
    return starts_with_any(symbol,
                           {"G1", "PS", "ZGen", "ZMark", "ZDriver", "Shenandoah", "DefNew", "WKS::", "SVR::"}) ||
           contains_any(symbol, {"Safepoint", "CollectedHeap", "VMThread::", "MarkSweep", "TaskTerminator", "GCHeap",
                                 "gc_heap", "WaitUntilGCComplete", "RareDisablePreemptiveGC", "SuspendEE"});
  }
  if (module == Code::kInterpreter) {
    return starts_with_any(symbol, {"gc_collect", "_PyGC_Collect", "deduce_unreachable", "move_unreachable",
                                    "subtract_refs", "update_refs", "visit_reachable", "visit_decref"}) ||
           symbol.ends_with("_traverse");
  }
  // Boehm, Go, Julia, V8 and Mono link their collectors into the program.
  return starts_with_any(symbol, {"GC_mark", "GC_stop", "GC_suspend", "GC_collect", "GC_try_to_collect", "runtime.gc",
                                  "runtime.stopTheWorld", "runtime.scanobject", "jl_gc_collect", "ijl_gc_collect",
                                  "_jl_gc_collect", "jl_safepoint_wait_gc", "gc_mark_", "sgen_",
                                  "v8::internal::Heap::CollectGarbage", "v8::internal::MarkCompact"});
}

bool is_in_compiler_cache(std::string_view path) {
  if (!path.starts_with('/')) return false;
  // Importing PyTorch makes the folder itself. The two inside it are there whatever it is called.
  const size_t folder = path.find("/torchinductor_");
  return (folder != std::string_view::npos && path.find('/', folder + 1) != std::string_view::npos) ||
         contains_any(path, {"/fxgraph/", "/aotautograd/"});
}

}  // namespace

Code classify_module(std::string_view path) {
  const std::string_view name = base_name(path);
  if (starts_with_any(name, {"[kernel", "vmlinux", "ntoskrnl"})) return Code::kKernel;
  if (starts_with_any(name, {"libnvrtc", "libnvidia-ptxjit", "libnvidia-nvvm", "libnvidia-gpucomp", "libnvJitLink",
                             "libnvvm", "libtriton", "libllvmlite", "ptxas", "nvrtc", "libamd_comgr"})) {
    return Code::kCompiler;
  }
  if (starts_with_any(name, {"libgomp", "libomp.", "libomp-", "libiomp", "libtbb."})) return Code::kTeamRuntime;
  if (starts_with_any(name, {"libclrgc", "libgc.so"})) return Code::kCollector;
  if (starts_with_any(name, {"libcoreclr", "libjvm", "coreclr.dll", "jvm.dll"})) return Code::kManagedRuntime;
  if (starts_with_any(name, {"libcuda.", "libcudart", "libnvidia-ml", "nvcuda", "libamdhip"})) return Code::kDriver;
  if (starts_with_any(name, {"python", "libpython"})) return Code::kInterpreter;
  if (starts_with_any(name, {"libc.so", "libc-", "libm.so", "libm-", "libpthread", "libdl", "librt", "ld-", "libstdc++",
                             "libc++", "libgcc", "libToolsInjection", "libcupti", "libgapscope", "libSystem.",
                             "libjava.", "libnio.", "[vdso", "ntdll"})) {
    return Code::kSystem;
  }
  return Code::kProgram;
}

Code classify_frame(std::string_view symbol, Code module) {
  if (is_collector(symbol, module)) return Code::kCollector;
  if (starts_with_any(symbol, {"pthread_spin_lock", "__pthread_spin_lock"})) return Code::kSpinLock;
  if (module != Code::kProgram) return module;
  // These are linked into programs statically.
  const bool runtime_call = symbol.size() > 4 && symbol.starts_with("cuda") && std::isupper(symbol[4] & 0x7f) != 0;
  if (runtime_call || starts_with_any(symbol, {"libcudart_static", "__cudart", "cudart::"})) return Code::kDriver;
  if (symbol.find("::") != std::string_view::npos && starts_with_any(function_name(symbol), {"std::", "__gnu_cxx::"})) {
    return Code::kSystem;
  }
  return symbol == "_start" || symbol == "execute_native_thread_routine" ? Code::kSystem : Code::kProgram;
}

bool is_profiler_module(std::string_view path) {
  return starts_with_any(base_name(path), {"libToolsInjection", "libcupti"});
}

Language language_of_module(std::string_view path) {
  const Code code = classify_module(path);
  if (code == Code::kManagedRuntime)
    return contains_any(base_name(path), {"jvm"}) ? Language::kJava : Language::kDotNet;
  return code == Code::kInterpreter ? Language::kPython : Language::kNative;
}

Language language_of_thread(std::string_view name) {
  if (starts_with_any(name, {"python", "pt_"})) return Language::kPython;
  if (name == "VM Thread") return Language::kJava;
  return name.starts_with(".NET") ? Language::kDotNet : Language::kNative;
}

bool is_compiler_program(std::string_view name) {
  const Words programs = {"ptxas", "nvcc", "cicc", "nvlink", "cc1", "cc1plus", "gcc", "g++", "c++", "clang", "clang++"};
  return std::ranges::find(programs, name) != programs.end();
}

FileKind classify_path(std::string_view path) {
  if (path.empty()) return FileKind::kUnknown;
  if (starts_with_any(path, {"/dev/nvidia", "/dev/kfd"})) return FileKind::kGpu;
  const bool device = path.starts_with("/dev/") && !starts_with_any(path, {"/dev/shm", "/dev/nvme", "/dev/sd"});
  if (device || starts_with_any(path, {"pipe:", "socket:", "anon_inode:"})) return FileKind::kStream;
  return is_in_compiler_cache(path) ? FileKind::kCompilerCache : FileKind::kOrdinary;
}

Role classify_thread(std::string_view name) {
  if (starts_with_any(name, {"[NSys", "NSys ", "[gapscope", "CUPTI "}) || contains_any(name, {"CommsProcesso"})) {
    return Role::kProfiler;
  }
  const bool numbered = name.size() > 8 && name.starts_with("cuda") &&
                        name.find_first_not_of("0123456789abcdef", 4) == std::string_view::npos;
  return numbered || name == "cuda-EvtHandlr" ? Role::kDriver : Role::kProgram;
}

std::string function_name(std::string_view symbol) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  std::string name;
  int depth = 0;
  for (size_t i = 0; i < symbol.size(); ++i) {
    const char c = symbol[i];
    if (symbol.substr(i).starts_with(kAnonymous)) {
      i += kAnonymous.size() - 1;
    } else if (c == '<' || c == '(' || c == '[') {
      ++depth;
    } else if (c == '>' || c == ')' || c == ']') {
      depth = std::max(0, depth - 1);
    } else if (depth == 0 && c == ' ') {
      const bool qualifier_follows = !name.empty() && symbol[i - 1] == ')' && !name.ends_with("decltype");
      if (qualifier_follows) break;
      name.clear();  // that was the return type
    } else if (depth == 0) {
      name += c;
    }
  }
  // A lambda goes by the function that it is written in.
  name.erase(std::min(name.size(), name.find("::{lambda")));
  return name.empty() ? std::string(symbol) : name;
}

}  // namespace gapscope
