#include "probes/cupti/library.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "probes/cupti/driver.h"
#include "probes/cupti/stand_down.h"

namespace gapscope::cupti {
namespace {

// CUDA 11.8 gives the same version as 12.1, so its name must tell.
bool is_too_old(void* handle, uint32_t version) {
  link_map* library = nullptr;
  char path[PATH_MAX];
  return version < kCuda120 ||
         (dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0 && realpath(library->l_name, path) != nullptr &&
          (std::strstr(path, "libcupti.so.11") != nullptr || std::strstr(path, "libcupti.so.2022.3") != nullptr));
}

template <typename Function>
bool find(void* library, const char* name, Function& function) {
  function = library != nullptr ? reinterpret_cast<Function>(dlsym(library, name)) : nullptr;
  return function != nullptr;
}

// CUPTI needs a driver of its own major version or a later one.
bool suits_driver(std::string_view name) {
  const int version = driver_version();
  if (version == 0) return true;
  return std::atoi(name.data() + name.rfind('.') + 1) <= version / 1000;
}

// The site-packages folders that libraries have been loaded from. A wheel's own comes last, since it was loaded first.
std::vector<std::string> python_environments() {
  std::vector<std::string> found;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* list) {
        constexpr std::string_view kEnding = "-packages/";
        auto& folders = *static_cast<std::vector<std::string>*>(list);
        const std::string_view path = object->dlpi_name;
        if (const size_t at = path.rfind(kEnding); at != std::string_view::npos) {
          const std::string folder(path.substr(0, at + kEnding.size()));
          if (std::ranges::find(folders, folder) == folders.end()) folders.insert(folders.begin(), folder);
        }
        return 0;
      },
      &found);
  return found;
}

// The CUPTI that pip or conda installed for the program comes first, because its framework may load that one later.
std::vector<std::string> places_to_look() {
  std::vector<std::string> folders;
  for (const std::string& packages : python_environments()) {
    for (const char* inside : {"nvidia/cu13/lib/", "nvidia/cuda_cupti/lib/", "../../"})
      folders.push_back(packages + inside);
  }
  folders.emplace_back();  // the loader's own search
  const char* home = std::getenv("CUDA_HOME");
  for (const std::string toolkit : {home != nullptr ? home : GAPSCOPE_TOOLKIT, "/usr/local/cuda"}) {
    for (const char* inside : {"/lib64/", "/extras/CUPTI/lib64/", "/lib/"}) folders.push_back(toolkit + inside);
  }
  return folders;
}

void* open_cupti(const std::string& chosen) {
  if (!chosen.empty()) return dlopen(chosen.c_str(), RTLD_LAZY);
  for (const char* name : kLibraryNames) {
    if (void* loaded = dlopen(name, RTLD_LAZY | RTLD_NOLOAD)) return loaded;
  }
  for (const std::string& folder : places_to_look()) {
    for (const char* name : kLibraryNames) {
      if (!suits_driver(name)) continue;
      if (void* opened = dlopen((folder + name).c_str(), RTLD_LAZY)) return opened;
    }
  }
  return nullptr;
}

}  // namespace

Library Library::load(const std::string& chosen) {
  void* handle = open_cupti(chosen);
  Library library;
  if (!find(handle, "cuptiGetVersion", library.cuptiGetVersion)) {
    throw Unavailable(chosen.empty() ? "no libcupti.so that suits the driver was found; name one with --cupti"
                                     : chosen + " cannot be loaded as CUPTI");
  }
  library.cuptiGetVersion(&library.version);
  if (is_too_old(handle, library.version))
    throw Unavailable("this CUPTI is older than CUDA 12.0; name another with --cupti");
#define GAPSCOPE_FIND(name) \
  if (!find(handle, #name, library.name)) throw Unavailable("this CUPTI lacks " #name);
  GAPSCOPE_CUPTI_FUNCTIONS(GAPSCOPE_FIND)
#undef GAPSCOPE_FIND
  find(handle, "cuptiActivityEnableRuntimeApi", library.enable_runtime_call);
  find(handle, "cuptiActivityEnableDriverApi", library.enable_driver_call);
  return library;
}

void Library::check(CUptiResult result, const char* what) const {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) throw Unavailable("another profiler is using CUPTI");
  const char* text = nullptr;
  cuptiGetResultString(result, &text);
  throw Unavailable(std::string("CUPTI would not ") + what + " (" + (text != nullptr ? text : "no reason given") + ")");
}

std::string_view Library::call_name(CUpti_CallbackDomain domain, CUpti_CallbackId id) const {
  const char* name = nullptr;
  return cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS && name != nullptr ? name : "";
}

}  // namespace gapscope::cupti
