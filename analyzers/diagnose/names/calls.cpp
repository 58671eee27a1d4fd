#include "analyzers/diagnose/names/calls.h"

#include <sstream>
#include <string>
#include <unordered_map>
#include <utility>

namespace gapscope {
namespace {

// By how the name goes on after "cuda", "cu" or "hip". The first match wins.
constexpr std::pair<std::string_view, Api> kApiStems[] = {
    {"LaunchHostFunc", Api::kCallback},
    {"StreamAddCallback", Api::kCallback},
    {"Launch", Api::kLaunch},
    {"GraphLaunch", Api::kLaunch},
    {"ModuleLaunch", Api::kLaunch},
    {"ExtLaunch", Api::kLaunch},
    {"ExtModuleLaunch", Api::kLaunch},
    {"Memcpy", Api::kBlockingCopy},
    {"EventQuery", Api::kQuery},
    {"StreamQuery", Api::kQuery},
    {"StreamWait", Api::kStreamWait},
    {"WaitExternalSemaphores", Api::kStreamWait},
    {"StreamBeginCapture", Api::kBeginCapture},
    {"StreamEndCapture", Api::kEndCapture},
    {"GraphInstantiate", Api::kBuildGraph},
    {"Malloc", Api::kAlloc},
    {"Free", Api::kAlloc},
    {"HostAlloc", Api::kAlloc},
    {"HostMalloc", Api::kAlloc},
    {"HostFree", Api::kAlloc},
    {"HostRegister", Api::kAlloc},
    {"HostUnregister", Api::kAlloc},
    {"MemAlloc", Api::kAlloc},
    {"MemFree", Api::kAlloc},
    {"MemHostAlloc", Api::kAlloc},
    {"MemHostRegister", Api::kAlloc},
    {"MemHostUnregister", Api::kAlloc},
    {"MemCreate", Api::kAlloc},
    {"MemRelease", Api::kAlloc},
    {"MemMap", Api::kAlloc},
    {"MemUnmap", Api::kAlloc},
    {"MemSetAccess", Api::kAlloc},
    {"MemPoolTrim", Api::kAlloc},
    {"ArrayCreate", Api::kAlloc},
    {"ArrayDestroy", Api::kAlloc},
    {"ModuleLoad", Api::kModuleLoad},
    {"ModuleUnload", Api::kModuleLoad},
    {"ModuleGetFunction", Api::kModuleLoad},
    {"Library", Api::kModuleLoad},
    {"KernelGetFunction", Api::kModuleLoad},
    {"FuncLoad", Api::kModuleLoad},
    {"Link", Api::kJit},
    {"Profiler", Api::kProfiler},
};

constexpr std::pair<Syscall, const char*> kSyscalls[] = {
    {Syscall::kFile,
     "open openat creat fopen freopen fdopen close fclose fflush fsync fdatasync sync syncfs sync_file_range msync "
     "pread pwrite preadv pwritev lseek fseek fseeko ftell ftello rewind stat fstat lstat fstatat "
     "statx xstat fxstat lxstat statfs fstatfs statvfs access rename renameat renameat2 unlink unlinkat remove link "
     "symlink "
     "readlink mkdir rmdir opendir readdir closedir truncate ftruncate fallocate posix_fallocate posix_fadvise "
     "readahead splice "
     "io_submit io_uring_enter fcntl chmod fchmod mkstemp tmpfile sendfile copy_file_range aio_suspend io_getevents"},
    {Syscall::kRead, "read readv preadv2 fread fgets fgetc getc getchar getline getdelim fscanf"},
    {Syscall::kWrite, "write writev pwritev2 fwrite fputs fputc putc puts putchar fprintf vfprintf printf vprintf"},
    {Syscall::kReceive, "recv recvfrom recvmsg recvmmsg accept accept4 connect msgrcv mq_receive mq_timedreceive"},
    {Syscall::kSend, "send sendto sendmsg sendmmsg msgsnd mq_send mq_timedsend"},
    {Syscall::kPoll, "poll ppoll select pselect epoll_wait epoll_pwait epoll_pwait2"},
    {Syscall::kSleep, "sleep usleep nanosleep clock_nanosleep thrd_sleep"},
    {Syscall::kYield, "sched_yield pthread_yield"},
    {Syscall::kLock,
     "pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock pthread_rwlock_rdlock pthread_rwlock_wrlock "
     "pthread_rwlock_timedrdlock pthread_rwlock_timedwrlock pthread_rwlock_clockrdlock pthread_rwlock_clockwrlock "
     "pthread_spin_lock flockfile"},
    {Syscall::kFileLock, "flock lockf"},
    {Syscall::kCondition, "pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait"},
    {Syscall::kSemaphore,
     "sem_wait sem_timedwait sem_clockwait semop semtimedop futex futex_timedwait pthread_barrier_wait pthread_join "
     "pthread_timedjoin_np pthread_clockjoin_np"},
    {Syscall::kChildWait, "wait waitpid waitid wait3 wait4 system pclose"},
    {Syscall::kSuspend, "sigsuspend sigwait sigwaitinfo sigtimedwait pause"},
    {Syscall::kWake, "pthread_cond_signal pthread_cond_broadcast"},
    {Syscall::kPost, "sem_post pthread_kill kill"},
    {Syscall::kMemory, "mmap munmap mremap mprotect madvise brk sbrk mlock munlock mlockall"},
    {Syscall::kIoctl, "ioctl"},
    {Syscall::kLoadLibrary, "dlopen dlmopen dlclose"},
    {Syscall::kSpawn, "fork vfork posix_spawn posix_spawnp popen pthread_create"},
};

bool drop_prefix(std::string_view& name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return false;
  name.remove_prefix(prefix.size());
  return true;
}

}  // namespace

Api classify_api(std::string_view name) {
  if (name.starts_with("nvrtcCompile") || name.starts_with("nvJitLink")) return Api::kJit;
  if (!drop_prefix(name, "cuda") && !drop_prefix(name, "cu") && !drop_prefix(name, "hip")) return Api::kOther;
  if (name.ends_with("Synchronize")) return Api::kSync;
  for (const auto& [stem, api] : kApiStems) {
    if (name.starts_with(stem)) return api == Api::kBlockingCopy && name.ends_with("Async") ? Api::kAsyncCopy : api;
  }
  return Api::kOther;
}

Syscall classify_syscall(std::string_view name) {
  static const auto kByName = [] {
    std::unordered_map<std::string, Syscall> table;
    for (const auto& [kind, names] : kSyscalls) {
      std::istringstream words(names);
      for (std::string word; words >> word;) table[word] = kind;
    }
    table["poll to write"] = Syscall::kSend;
    table["page fault"] = Syscall::kMemory;
    return table;
  }();
  drop_prefix(name, "__");
  for (const std::string_view variant : {"_chk", "_2", "_unlocked", "64"}) {
    if (name.ends_with(variant)) name.remove_suffix(variant.size());
  }
  const auto found = name.size() < 32 ? kByName.find(std::string(name)) : kByName.end();
  return found != kByName.end() ? found->second : Syscall::kOther;
}

}  // namespace gapscope
