#include "analyzers/diagnose/names/python.h"

#include "collectors/support/text.h"

namespace gapscope {
namespace {

// PyTorch's profiler writes paths from the entry of sys.path on, so only their first part tells.
constexpr std::string_view kLibraries =
    " torch torchvision torchaudio torchrec torchdata triton numpy scipy pandas PIL transformers accelerate datasets "
    "lightning pytorch_lightning deepspeed safetensors tqdm tensorboard wandb numba cupy nvidia zmq typing_extensions "
    "asyncio collections concurrent contextlib copy dataclasses encodings enum functools gzip http importlib inspect "
    "json logging multiprocessing os pathlib pickle queue random re runpy selectors shutil socket ssl subprocess "
    "tempfile threading typing urllib warnings weakref zipfile ";

}  // namespace

std::string_view library_path(std::string_view file) {
  for (const std::string_view folder : {"-packages/", "/lib/python"}) {
    const size_t found = file.rfind(folder);
    if (found != file.npos) return file.substr(file.find('/', found + folder.size() - 1) + 1);
  }
  const bool generated = file.starts_with('<') || holds(file, "torchinductor_");
  return generated || is_listed(kLibraries, file.substr(0, file.find_first_of("/\\."))) ? file : "";
}

std::string python_label(std::string_view file, std::string_view function) {
  if (file.empty()) return std::string(function);
  const std::string_view path = library_path(file);
  return path.empty() ? "" : std::string(path).append(":").append(function);
}

}  // namespace gapscope
