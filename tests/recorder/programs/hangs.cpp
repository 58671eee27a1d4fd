// usage: hangs HOW. Prints a line, and then hangs or only seems to.
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>

namespace {

std::mutex locks[3];

void ready() {
  std::puts("ready");
  std::fflush(stdout);
}

void take_two(int first) {
  const std::lock_guard own(locks[first]);
  usleep(100'000);
  if (first == 0) ready();
  const std::lock_guard next(locks[(first + 1) % 3]);  // LINE: cycle
}

void cycle() {
  const std::jthread second(take_two, 1);
  const std::jthread third(take_two, 2);
  take_two(0);
}

void writer_reads_pipe() {
  static std::shared_mutex table;
  const std::jthread writer([] {
    const std::lock_guard lock(table);
    int ends[2] = {};
    if (pipe(ends) == 0) ready();
    [[maybe_unused]] const ssize_t size = read(ends[0], ends, 1);  // LINE: writer_reads_pipe
  });
  usleep(100'000);
  const std::shared_lock lock(table);
}

void forked() {
  std::thread([] {
    const std::lock_guard lock(locks[0]);
    usleep(200'000);
  }).detach();
  usleep(50'000);
  if (fork() == 0) locks[0].lock();  // LINE: forked
  ready();
  wait(nullptr);
}

void spin() {
  static std::atomic<bool> done;
  ready();
  while (!done.load(std::memory_order_relaxed)) continue;  // LINE: spin
}

void count() {
  ready();
  for (volatile double sum = 1; sum > 0;) sum = sum + 1;
}

// No hang: it fails unless every signal arrives, and a sleep beside them takes its whole time.
void signals() {
  static std::atomic<int> received;
  std::signal(SIGUSR1, [](int) { ++received; });
  static std::atomic<bool> slept;
  const std::jthread sleeper([] {
    const auto start = std::chrono::steady_clock::now();
    if (usleep(1'900'000) != 0 || std::chrono::steady_clock::now() - start < std::chrono::milliseconds(1900)) _exit(1);
    slept = true;
  });
  ready();
  for (int sent = 1; !slept; ++sent) {
    if (std::raise(SIGUSR1) != 0 || received != sent) _exit(1);
  }
}

// It would take EINTR for a failure, as some programs do.
void server() {
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  const sockaddr any{AF_UNIX};
  epoll_event event{EPOLLIN};
  const int events = epoll_create1(0);
  if (bind(listener, &any, sizeof any.sa_family) != 0 || listen(listener, 1) != 0 ||
      epoll_ctl(events, EPOLL_CTL_ADD, listener, &event) != 0)
    return;
  ready();
  while (epoll_wait(events, &event, 1, 20) >= 0) continue;
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const std::map<std::string, void (*)()> ways = {{"cycle", cycle},   {"writer_reads_pipe", writer_reads_pipe},
                                                  {"forked", forked}, {"spin", spin},
                                                  {"count", count},   {"signals", signals},
                                                  {"server", server}};
  ways.at(arguments[1])();
}
