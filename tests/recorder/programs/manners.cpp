// usage: manners [signals]
// Prints what a program can notice of its surroundings. Under the recorder it must print the same.
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

namespace {

void show(const char* what, long result) {
  const int error = errno;
  std::printf("%s: %ld, errno %d\n", what, result, error);
  errno = EDOM;
}

void descriptors_and_signals() {
  for (int descriptor = 0; descriptor < 64; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) >= 0) std::printf("open: %d\n", descriptor);
  }
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, nullptr, &blocked);
  for (int signal = 1; signal < 32; ++signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    std::printf("%d%d ", sigismember(&blocked, signal), action.sa_handler == SIG_DFL);
  }
  show("children", waitpid(-1, nullptr, WNOHANG));
}

void results_and_errno() {
  auto* volatile bad = reinterpret_cast<char*>(8);
  show("slow success", usleep(3000));
  show("slow poll", poll(nullptr, 0, 3));
  for (int i = 0; i < 2000; ++i) {  // enough to add up to a record, whose path must not be read
    open(bad, O_RDONLY);
    poll(reinterpret_cast<pollfd*>(bad), 1, 0);
    close(1000);
  }
  show("bad path", open(bad, O_RDONLY));
  show("missing", open("/no/such/file", O_RDONLY));
  show("bad close", close(1000));
  show("syscall", syscall(SYS_close, 1000));
  show("flush all", std::fflush(nullptr));
  struct stat status {};
  const int file = open("/tmp", O_TMPFILE | O_WRONLY, 0640);
  fstat(file, &status);
  show("mode", status.st_mode & 0700);
  std::fprintf(stdout, "%d %f %s %Lf %d %d %d %d %f\n", 1, 2.5, "three", 4.0L, 5, 6, 7, 8, 9.5);
  std::fprintf(stderr, "to standard error\n");
}

void locks() {
  pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  show("lock", pthread_mutex_lock(&checked));
  show("lock again", pthread_mutex_lock(&checked));
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  const timespec past{1, 0};
  show("timed out", pthread_cond_timedwait(&condition, &checked, &past));

  pthread_mutexattr_t robust;
  pthread_mutexattr_init(&robust);
  pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
  static pthread_mutex_t orphan;
  pthread_mutex_init(&orphan, &robust);
  std::thread([] { pthread_mutex_lock(&orphan); }).join();
  show("owner died", pthread_mutex_lock(&orphan));
}

void cancellation() {
  struct Farewell {
    ~Farewell() { std::puts("unwound"); }
  };
  pthread_t thread{};
  const auto sleeper = [](void*) -> void* {
    const Farewell farewell;
    while (true) pause();
  };
  pthread_create(&thread, nullptr, sleeper, nullptr);
  usleep(5000);
  pthread_cancel(thread);
  void* result = nullptr;
  pthread_join(thread, &result);
  show("cancelled", result == PTHREAD_CANCELED);
}

void calls_in_handlers() {
  static sigjmp_buf escape;
  std::signal(SIGALRM, [](int) { siglongjmp(escape, 1); });
  if (sigsetjmp(escape, 1) == 0) {
    ualarm(2000, 0);
    while (true) pause();
  }
  std::signal(SIGALRM, [](int) { poll(nullptr, 0, 1); });
  ualarm(2000, 2000);
  for (int i = 0; i < 200; ++i) usleep(60);
  ualarm(0, 0);
  std::puts("handlers returned");
}

void children(char* self) {
  std::vector<std::jthread> busy(3);
  for (auto& thread : busy) {
    thread = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) usleep(60);
    });
  }
  std::fflush(stdout);
  int sum = 0;
  for (int i = 0; i < 30; ++i) {
    char leave[] = "leave";
    char* arguments[] = {self, leave, nullptr};
    pid_t child = 0;
    if (i % 3 == 0) posix_spawn(&child, self, nullptr, nullptr, arguments, environ);
    if (i % 3 == 1) child = fork();
    if (i % 3 == 2) child = static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
    if (child == 0) {
      usleep(100);
      execv(self, arguments);
    }
    int status = 0;
    waitpid(child, &status, 0);
    sum += WEXITSTATUS(status);
  }
  std::printf("children's statuses: %d\n", sum);
}

// Real-time signals queue, so one that arrives twice is counted twice. The next higher one ends the count.
int count_signals() {
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int signal : {SIGRTMIN, SIGRTMIN + 1}) sigaddset(&awaited, signal);
  sigprocmask(SIG_BLOCK, &awaited, nullptr);
  std::puts("ready");
  std::fflush(stdout);
  int count = 0;
  while (sigwaitinfo(&awaited, nullptr) == SIGRTMIN) ++count;
  return count;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) return argv[1][0] == 's' ? count_signals() : 3;
  show("at the start", 0);
  descriptors_and_signals();
  results_and_errno();
  locks();
  cancellation();
  calls_in_handlers();
  children(argv[0]);
  return 42;
}
