// usage: stalls KIND [FOLDER]
// Feeds the GPU library named by GPU_LIBRARY, if there is one, and stalls now and then in the way that KIND names.
#include <dlfcn.h>
#include <fcntl.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kStall = 40ms;
std::string folder = ".";
void* gpu_library = nullptr;

[[gnu::noinline]] void keep_busy(Clock::duration time) {
  for (const auto end = Clock::now() + time; Clock::now() < end;) {
    for (int i = 0; i < 5000; ++i) asm volatile("");
  }
}

void feed(int steps) {
  static const auto step = reinterpret_cast<void (*)(int)>(gpu_library ? dlsym(gpu_library, "gpu_step") : nullptr);
  for (int i = 0; i < steps; ++i) step != nullptr ? step(1000) : keep_busy(1ms);
}

void write_rows(const std::string& path) {
  FILE* file = std::fopen(path.c_str(), "w");
  for (const auto end = Clock::now() + kStall; Clock::now() < end;) {
    std::fprintf(file, "%0300d %f\n", 1, 2.5);  // LINE: rows
  }
  std::fclose(file);
}

// `hold` runs on a thread of its own, and calls its argument once it holds what `wait` is going to wait for.
void wait_for_holder(const std::function<void(const std::function<void()>&)>& hold, const std::function<void()>& wait) {
  std::atomic<bool> held = false;
  std::thread holder([&] {
    pthread_setname_np(pthread_self(), "holder");
    hold([&] {
      held = true;
      write_rows(folder + "/rows.txt");
    });
  });
  while (!held) feed(1);
  wait();
  holder.detach();
  feed(5);
}

template <typename Mutex, typename Lock>
void contend() {
  static Mutex mutex;
  wait_for_holder(
      [](const auto& work) {
        const std::lock_guard lock(mutex);
        work();
      },
      [] { const Lock lock(mutex); });
}

void wait_on_condition(bool signal_early) {
  static std::mutex mutex;
  static std::condition_variable changed;
  static bool ready = false;
  std::unique_lock lock(mutex);
  ready = false;
  std::thread holder([&] {
    pthread_setname_np(pthread_self(), "holder");
    const std::lock_guard held(mutex);
    ready = true;
    if (signal_early) changed.notify_one();
    write_rows(folder + "/rows.txt");
    if (!signal_early) changed.notify_one();
  });
  changed.wait(lock, [] { return ready; });
  holder.detach();
}

void wait_on_semaphore() {
  static sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  wait_for_holder([](const auto& work) { work(), sem_post(&semaphore); }, [] { sem_wait(&semaphore); });
}

void wait_on_futex() {
  static std::atomic<int> round = 0;
  const int before = round;
  wait_for_holder([](const auto& work) { work(), ++round, round.notify_all(); }, [&] { round.wait(before); });
}

// Runs `act` in a child process, while this one runs `meanwhile`.
void with_child(const std::function<void()>& act, const std::function<void()>& meanwhile) {
  const pid_t child = fork();
  if (child == 0) {
    act();
    _exit(0);
  }
  meanwhile();
  while (waitpid(child, nullptr, WNOHANG) == 0) feed(1);
}

void read_slow_pipe() {
  int ends[2];
  char byte = 0;
  if (pipe(ends) != 0) return;
  with_child([&] { std::this_thread::sleep_for(kStall), _exit(write(ends[1], &byte, 1) != 1); },
             [&] { byte = static_cast<char>(read(ends[0], &byte, 1)); });
}

void run_command() {
  FILE* output = popen("exec sleep 0.04", "r");
  char byte = 0;
  if (read(fileno(output), &byte, 1) != 0) std::abort();
  pclose(output);
}

void get_stopped() {
  with_child([] { kill(getppid(), SIGSTOP), std::this_thread::sleep_for(kStall), kill(getppid(), SIGCONT); }, [] {});
}

void share_cpu() {
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  std::atomic<bool> done = false;
  std::jthread hogs[3];
  for (std::jthread& hog : hogs) {
    hog = std::jthread([&] {
      pthread_setname_np(pthread_self(), "hog");
      keep_busy(2 * kStall);
      done = true;
    });
  }
  while (!done) feed(1);
}

void touch_fresh_pages() {
  constexpr size_t kBytes = 64 << 20;
  static char* memory =
      static_cast<char*>(mmap(nullptr, 8 * kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  madvise(memory, kBytes, MADV_NOHUGEPAGE);
  for (size_t at = 0; at < kBytes; at += 4096) memory[at] = 1;
  memory += kBytes;
}

// As the PyTorch profiler does, through the name that the program's own scope gives it.
void start_own_profiler() {
  static void* subscriber = nullptr;
  if (subscriber != nullptr) return;
  const auto subscribe = reinterpret_cast<int (*)(void**, void*, void*)>(dlsym(RTLD_DEFAULT, "cuptiSubscribe"));
  std::printf("own profiler: %d\n", subscribe(&subscriber, nullptr, nullptr));
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> stalls = {
      {"none", [] {}},
      {"file", [] { write_rows(folder + "/rows.txt"); }},
      {"mutex", contend<std::mutex, std::lock_guard<std::mutex>>},
      {"rwlock", contend<std::shared_mutex, std::shared_lock<std::shared_mutex>>},
      {"condition", [] { wait_on_condition(false); }},
      {"retake", [] { wait_on_condition(true); }},
      {"semaphore", wait_on_semaphore},
      {"futex", wait_on_futex},
      {"spawn", [] { write_rows(folder + "/rows.txt"), std::thread(feed, 5).join(); }},
      {"join", [] { std::thread(keep_busy, kStall).join(); }},
      {"pipe", read_slow_pipe},
      {"child", run_command},
      {"sleep", [] { std::this_thread::sleep_for(kStall); }},
      {"compute", [] { keep_busy(kStall); }},
      {"stop", get_stopped},
      {"hog", share_cpu},
      {"faults", touch_fresh_pages},
      {"profiler", start_own_profiler},
      {"killed",
       [] {
         feed(1500), std::printf("%ld\n", Clock::now().time_since_epoch().count()), std::fflush(stdout),
             kill(0, SIGKILL);
       }},
      {"rare", [round = 0]() mutable { ++round == 3 ? std::this_thread::sleep_for(20 * kStall) : feed(400); }},
  };
  if (argc < 2 || !stalls.contains(argv[1])) return 2;
  if (argc > 2) folder = argv[2];
  if (const char* path = std::getenv("GPU_LIBRARY")) gpu_library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  for (int round = 0; round < 5; ++round) {
    feed(round == 0 ? 70 : 10);
    stalls.at(argv[1])();
  }
  feed(10);
}
