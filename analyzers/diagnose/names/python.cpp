#include "analyzers/diagnose/names/python.h"

#include <optional>

#include "analyzers/diagnose/names/code.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

// PyTorch's profiler writes paths from the entry of sys.path on, so only their first part tells.
constexpr std::string_view kWellKnownPackages =
    " torch torchvision torchaudio torchrec torchdata triton numpy scipy pandas PIL transformers accelerate datasets "
    "lightning pytorch_lightning lightning_fabric deepspeed safetensors tqdm tensorboard wandb numba cupy nvidia zmq "
    "typing_extensions peft diffusers timm sklearn cv2 requests urllib3 httpx fsspec sympy jax ";
constexpr std::string_view kStandardModules =
    " abc asyncio collections concurrent contextlib copy dataclasses encodings enum fractions functools gzip http "
    "importlib inspect json logging multiprocessing os pathlib pickle queue random re runpy selectors shutil socket "
    "ssl "
    "statistics subprocess tempfile threading typing urllib warnings weakref zipfile ";

// What follows the folder that begins so, as in "/usr/lib/python3.12/json/encoder.py".
std::optional<std::string_view> below_standard_library(std::string_view file) {
  for (const std::string_view folder : {"/lib/python3", "/lib64/python3"}) {
    if (const size_t found = file.rfind(folder); found != file.npos)
      return file.substr(file.find('/', found + folder.size()) + 1);
  }
  return std::nullopt;
}

}  // namespace

PythonOrigin origin_of(std::string_view file) {
  using Kind = PythonOrigin::Kind;
  for (const std::string_view folder : {"/site-packages/", "/dist-packages/"}) {
    if (const size_t found = file.rfind(folder); found != file.npos)
      return {Kind::kInstalled, file.substr(found + folder.size())};
  }
  if (const auto path = below_standard_library(file)) return {Kind::kNobody, *path};
  const bool typed_in =
      file.starts_with("<stdin") || file.starts_with("<ipython-") || file.starts_with("<python-input");
  const std::string_view name = base_name(file);
  const bool starts_package = file.substr(0, file.size() - name.size()).ends_with("/bin/") && !holds(name, ".py");
  if (file.empty() || (file.starts_with('<') && !typed_in) || holds(file, "torchinductor_") || starts_package)
    return {Kind::kNobody, file};
  const std::string_view first = file.substr(0, file.find_first_of("/\\."));
  if (is_listed(kWellKnownPackages, first)) return {Kind::kInstalled, file};
  return is_listed(kStandardModules, first) ? PythonOrigin{Kind::kNobody, file} : PythonOrigin{};
}

std::string python_label(std::string_view file, std::string_view function) {
  if (file.empty()) return std::string(function);
  const std::string_view path = origin_of(file).path;
  return path.empty() ? "" : std::string(path).append(":").append(function);
}

bool begins_forked_process(std::string_view file, std::string_view function) {
  return function == "_bootstrap" && file.ends_with("multiprocessing/process.py");
}

bool only_passes_on(std::string_view function, bool takes_any_arguments) {
  const std::string name = lower_case(function);
  return takes_any_arguments && (name == "__call__" || holds(name, "wrap") || holds(name, "decorat") ||
                                 holds(name, "inner") || is_listed(" fn func f _fn new_func new_fn ", name));
}

}  // namespace gapscope
