#include "analyzers/diagnose/names/ranges.h"

#include <algorithm>
#include <cctype>
#include <utility>
#include <vector>

namespace gapscope {
namespace {

// A range has the task if its name holds both texts. The first match wins.
struct RangeRule {
  std::string_view where;
  std::string_view what;
  Task task;
};

constexpr RangeRule kRangeRules[] = {
    {"<built-in function collect>", "", Task::kCollection},
    {"Python GC", "", Task::kCollection},

    {"torch/profiler/profiler.py(", "): step", Task::kProfiler},
    {"torch/profiler/profiler.py(", "_trace", Task::kProfiler},

    // Not torch/_dynamo/eval_frame.py or "Torch-Compiled Region": compiled code runs in those.
    {"(dynamo_timed)", "", Task::kCompile},
    {"compile_inner", "", Task::kCompile},
    {"entire_frame_compile", "", Task::kCompile},
    {"torch/_dynamo/convert_frame.py(", "", Task::kCompile},
    {"torch/_inductor/compile_fx.py(", "): compile_fx", Task::kCompile},
    {"torch/_inductor/async_compile.py(", "", Task::kCompile},
    {"torch/_inductor/", "): benchmark_all_configs", Task::kCompile},
    {"torch/utils/cpp_extension.py(", "", Task::kCompile},
    {"triton/compiler/compiler.py(", "): compile", Task::kCompile},
    {"triton/runtime/autotuner.py(", "): _bench", Task::kCompile},
    {"numba/", "): compile", Task::kCompile},
    {"cupy/cuda/compiler.py(", "", Task::kCompile},
    {"XlaCompile", "", Task::kCompile},
    {"XlaAutotuner", "", Task::kCompile},

    {"enumerate(DataLoader)", "", Task::kLoader},
    {"enumerate(DataPipe)", "", Task::kLoader},
    {"torch/utils/data/dataloader.py(", "", Task::kLoader},
    {"nvidia/dali/plugin/", "): __next__", Task::kLoader},

    // Not torch/utils/checkpoint.py, which recomputes activations.
    {"torch/serialization.py(", "", Task::kCheckpoint},
    {"torch/distributed/checkpoint/", "", Task::kCheckpoint},
    {"safetensors/", "): save_file", Task::kCheckpoint},
    {"<built-in method write_record", "", Task::kCheckpoint},

    {"importlib._bootstrap>(", "): _find_and_load", Task::kImport},
    {"<built-in function _cuda_emptyCache>", "", Task::kEmptyCache},

    {"gloo:", "", Task::kPeerWait},
    {"torch/distributed/distributed_c10d.py(", "barrier", Task::kPeerWait},
    {"torch/distributed/distributed_c10d.py(", "_object", Task::kPeerWait},
    {"queue.py(", "): get", Task::kQueueWait},
    {"queues.py(", "): get", Task::kQueueWait},

    {"<built-in method recv", "", Task::kReceive},
    {"<built-in method read of _ssl.", "", Task::kReceive},
    {"<built-in method poll of select.", "", Task::kReceive},
    {"<built-in function select>", "", Task::kReceive},
    {"<built-in function waitpid>", "", Task::kReceive},
    {"multiprocessing/connection.py(", "recv", Task::kReceive},
    {"socket.py(", "): readinto", Task::kReceive},
    {"subprocess.py(", "): communicate", Task::kReceive},
    {"zmq/", "): poll", Task::kReceive},
    {"zmq/", "): recv", Task::kReceive},

    {"<built-in method ", " of _io.Buffered", Task::kFile},
    {"<built-in method ", " of _io.FileIO", Task::kFile},
    {"<built-in method ", " of _io.TextIOWrapper", Task::kFile},
    {"<built-in method tofile ", "", Task::kFile},
    {"<built-in function ", "sync>", Task::kFile},
    {"shutil.py(", "", Task::kFile},
    {"numpy/lib/", "): save", Task::kFile},
    {"numpy/lib/", "): load", Task::kFile},

    {"<built-in function sleep>", "", Task::kSleep},
    {"<built-in method acquire of _", "", Task::kThreadWait},
    {"<built-in method join of _thread.", "", Task::kThreadWait},
};

constexpr std::string_view kFileFunctions =
    " open close read write print stat listdir scandir mkdir rename replace remove unlink fromfile ";

constexpr std::pair<std::string_view, Task> kTellingWords[] = {
    {" gc garbage ", Task::kCollection},
    {" compile compiling compilation jit autotune ", Task::kCompile},
    {" dataloader dataloading loader ", Task::kLoader},
    {" ckpt ", Task::kCheckpoint},
    {" flush fsync fclose fwrite save saving file disk ", Task::kFile},
    {" recv receive ", Task::kReceive},
    {" sleep ", Task::kSleep},
};

// Kineto writes paths from the entry of sys.path on.
constexpr std::string_view kLibraries =
    " torch torchvision torchaudio torchrec torchdata triton numpy scipy pandas PIL transformers accelerate datasets "
    "lightning pytorch_lightning deepspeed safetensors tqdm tensorboard wandb numba cupy nvidia zmq typing_extensions "
    "asyncio collections concurrent contextlib copy dataclasses encodings enum functools gzip http importlib inspect "
    "json logging multiprocessing os pathlib pickle queue random re runpy selectors shutil socket ssl subprocess "
    "tempfile threading typing urllib warnings weakref zipfile ";

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool is_listed(std::string_view list, std::string_view word) { return holds(list, " " + std::string(word) + " "); }

// "save" and "file" for "saveFile_2".
std::vector<std::string> words_in(std::string_view name) {
  std::vector<std::string> words(1);
  unsigned char previous = 0;
  for (const unsigned char c : name) {
    const bool boundary = std::isalpha(c) == 0 || (std::isupper(c) != 0 && std::islower(previous) != 0);
    if (boundary && !words.back().empty()) words.emplace_back();
    if (std::isalpha(c) != 0) words.back() += static_cast<char>(std::tolower(c));
    previous = c;
  }
  return words;
}

}  // namespace

Task classify_range(std::string_view name) {
  constexpr std::string_view kFunction = "<built-in function ";
  if (name.starts_with(kFunction) && name.ends_with('>') &&
      is_listed(kFileFunctions, name.substr(kFunction.size(), name.size() - kFunction.size() - 1))) {
    return Task::kFile;
  }
  for (const RangeRule& rule : kRangeRules) {
    if (holds(name, rule.where) && holds(name, rule.what)) return rule.task;
  }
  return Task::kUntold;
}

Task task_suggested_by(std::string_view name) {
  const auto words = words_in(name.substr(0, 200));
  const auto any_of = [&](std::string_view list) {
    return std::any_of(words.begin(), words.end(), [&](const std::string& word) { return is_listed(list, word); });
  };
  if (any_of(" checkpoint ") && !any_of(" activation gradient recompute function forward backward ")) {
    return Task::kCheckpoint;
  }
  if (any_of(" load loading fetch next get wait ") && any_of(" data batch input frame ")) return Task::kLoader;
  for (const auto& [list, task] : kTellingWords) {
    if (any_of(list)) return task;
  }
  return Task::kUntold;
}

bool is_backward_operator(std::string_view name) {
  return name.starts_with("autograd::engine::") || name == "torch::autograd::AccumulateGrad";
}

std::optional<PythonPlace> own_python_place(std::string_view frame) {
  const size_t close = frame.rfind("): ");
  const size_t open = frame.rfind('(', close);
  if (close == std::string_view::npos || open == std::string_view::npos || frame.starts_with('<')) return std::nullopt;
  const std::string_view file = frame.substr(0, open);
  const bool installed = holds(file, "-packages/") || holds(file, "/lib/python") || holds(file, "torchinductor_");
  if (installed || is_listed(kLibraries, file.substr(0, file.find_first_of("/\\.")))) return std::nullopt;
  return PythonPlace{std::string(frame.substr(close + 3)),
                     std::string(file).append(":").append(frame.substr(open + 1, close - open - 1))};
}

}  // namespace gapscope
