// usage: deny_perf [--and-ptrace] PROGRAM ARGUMENT...
// Runs a program with perf_event_open refused, as Docker's default profile refuses it.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <iterator>
#include <string_view>

int main(int argc, char** argv) {
  const bool and_ptrace = argc > 1 && std::string_view(argv[1]) == "--and-ptrace";
  const auto also = [&](unsigned call) { return and_ptrace ? call : SYS_perf_event_open; };
  sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, also(SYS_ptrace), 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, also(SYS_process_vm_readv), 1, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const sock_fprog filter{std::size(rules), rules};
  if (argc < 2 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return 2;
  if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) return 2;
  char** const command = argv + (and_ptrace ? 2 : 1);
  execvp(command[0], command);
  return 2;
}
