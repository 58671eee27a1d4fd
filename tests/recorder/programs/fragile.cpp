// usage: fragile seccomp | thread | handler | dlerror | next | idle THREADS STEPS
// Programs that a careless probe would break. Each prints "ok".
#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string_view>

namespace {

constexpr size_t kGuard = 1 << 16;
constexpr size_t kLittle = 900;

char* stack;

int say_ok() { return write(1, "ok\n", 3) == 3 ? 0 : 1; }

// With only a little of the stack left.
void work_near_the_end(int signal) {
  auto* rest = static_cast<volatile char*>(alloca(static_cast<char*>(__builtin_frame_address(0)) - stack - kLittle));
  rest[0] = static_cast<char>(signal);
  usleep(3000);
  close(open("/dev/null", O_RDONLY));
}

void* run_thread(void* unused) { return work_near_the_end(0), unused; }

void* idle(void* unused) {
  usleep(3000);
  pause();
  return unused;
}

void start_thread(void* (*routine)(void*), char* own_stack, pthread_t* thread) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  own_stack != nullptr ? pthread_attr_setstack(&attributes, own_stack, kGuard)
                       : pthread_attr_setstacksize(&attributes, kGuard);
  if (pthread_create(thread, &attributes, routine, nullptr) != 0) exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view how = argc > 1 ? argv[1] : "";
  stack = static_cast<char*>(mmap(nullptr, 2 * kGuard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) + kGuard;
  mprotect(stack, kGuard, PROT_READ | PROT_WRITE);
  pthread_t thread = 0;
  if (how == "seccomp") {
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0) return say_ok();
    syscall(SYS_exit, say_ok());
  } else if (how == "thread") {
    start_thread(run_thread, stack, &thread);
    pthread_join(thread, nullptr);
  } else if (how == "handler") {
    const stack_t own = {stack, 0, kGuard};
    struct sigaction action {};
    action.sa_handler = work_near_the_end;
    action.sa_flags = SA_ONSTACK;
    if (sigaltstack(&own, nullptr) != 0 || sigaction(SIGUSR1, &action, nullptr) != 0 || raise(SIGUSR1) != 0) return 1;
  } else if (how == "dlerror") {
    if (dlopen("no such library", RTLD_NOW) != nullptr || open("a.py", O_CREAT | O_RDONLY, 0600) < 0 ||
        dlerror() == nullptr)
      return 1;
  } else if (how == "next") {
    if (dlsym(RTLD_NEXT, "close") != dlsym(RTLD_DEFAULT, "close")) return 1;
  } else if (how == "idle") {
    for (int i = atoi(argv[2]); i > 0; --i) start_thread(idle, nullptr, &thread);
    const auto step = reinterpret_cast<void (*)(int)>(dlsym(dlopen(getenv("GPU_LIBRARY"), RTLD_NOW), "gpu_step"));
    usleep(200000);
    for (int i = atoi(argv[3]); i > 0; --i) step(1000);
  }
  return say_ok();
}
