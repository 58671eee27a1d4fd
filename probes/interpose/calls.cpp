// Calls on files, sockets, memory and processes, and sleeps.
#include <fcntl.h>
#include <poll.h>
#include <sys/select.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>

#include "probes/interpose/journal.h"
#include "probes/interpose/wrap.h"
#include "probes/runtimes/hooks.h"

namespace gapscope::interpose {
namespace {

// Each finds a call's file from its arguments and result, and runs only when there is a record to write.
using FindSubject = Subject (*)(const Words&, Word result);

Subject no_file(const Words& /*words*/, Word /*result*/) { return {}; }

template <int Index>
Subject descriptor_at(const Words& words, Word /*result*/) {
  return {static_cast<int>(words.at[Index])};
}

int descriptor_of(FILE* stream) { return stream != nullptr ? stream->_fileno : -1; }  // fileno() may set errno

template <int Index>
Subject stream_at(const Words& words, Word /*result*/) {
  return {descriptor_of(words.pointer<FILE>(Index))};
}

Subject standard_output(const Words& /*words*/, Word /*result*/) { return {descriptor_of(stdout)}; }

// The path is read only once the kernel has shown that it can be.
template <int Index>
Subject path_at(const Words& words, Word result) {
  if (static_cast<int>(result) < 0 && errno != ENOENT && errno != EEXIST) return {};
  return {Index == 0 ? AT_FDCWD : static_cast<int>(words.at[0]), words.pointer<const char>(Index)};
}

Subject rename_target(const Words& words, Word result) {
  return static_cast<int>(result) == 0 ? Subject{AT_FDCWD, words.pointer<const char>(1)} : Subject{};
}

template <int Index>
Subject opened_descriptor(const Words& words, Word result) {
  return static_cast<int>(result) >= 0 ? Subject{static_cast<int>(result)} : path_at<Index>(words, result);
}

Subject opened_stream(const Words& words, Word result) {
  return result != 0 ? Subject{descriptor_of(reinterpret_cast<FILE*>(result))} : path_at<0>(words, -1);
}

// The descriptor that ended the wait or, after a time-out, the first that was waited for.
Subject polled(const Words& words, Word result) {
  const auto* entries = words.pointer<const pollfd>(0);
  const auto count = static_cast<unsigned>(words.at[1]);
  if (static_cast<int>(result) < 0 || count == 0) return {};
  const auto* ready = std::find_if(entries, entries + count, [](const pollfd& entry) { return entry.revents != 0; });
  return {ready != entries + count ? ready->fd : entries->fd};
}

Subject selected(const Words& words, Word result) {
  const auto* readable = words.pointer<const fd_set>(1);
  if (static_cast<int>(result) <= 0 || readable == nullptr) return {};
  for (int descriptor = 0; descriptor < std::min<int>(static_cast<int>(words.at[0]), FD_SETSIZE); ++descriptor) {
    if (FD_ISSET(descriptor, readable)) return {descriptor};
  }
  return {};
}

Word timed(Next& next, const Words& words, const char* name, FindSubject subject, Nature nature = Nature::kWorks) {
  if (!recording()) return next(words);
  const int64_t start = rec::clock_now();
  const Word result = next(words);
  Call call{name, start, rec::clock_now(), nature};
  if (worth_a_record(call)) write_call(call, subject(words, result));
  return result;
}

// The path is gone after the call, and nobody knows before it whether it will be slow.
Word closing(Next& next, const Words& words, const char* name, FindSubject subject) {
  if (!recording()) return next(words);
  char path[kLongestPath];
  read_descriptor_path(subject(words, 0).descriptor, path);
  const int64_t start = rec::clock_now();
  const Word result = next(words);
  Call call{name, start, rec::clock_now()};
  if (worth_a_record(call)) write_call(call, {.path = path});
  return result;
}

// What a process opens shows which language runtime it is, at a moment when that runtime may be called.
Word opening(Next& next, const Words& words, const char* name, bool stream, const void* caller) {
  const Word result = timed(next, words, name, stream ? opened_stream : opened_descriptor<0>);
  const bool opened = stream ? result != 0 : static_cast<int>(result) >= 0;
  if (opened && channel != nullptr) runtimes::file_opened(words.pointer<const char>(0), caller);
  return result;
}

Word forking(Next& next, const Words& words) {
  const int64_t start = rec::clock_now();
  const Word result = next(words);
  if (static_cast<int>(result) > 0 && recording()) write_call({"fork", start, rec::clock_now()});
  return result;
}

Word word(const void* pointer) { return reinterpret_cast<Word>(pointer); }

}  // namespace

#define WORKS(symbol, name, subject) GAPSCOPE_WRAP(symbol, timed(next, words, #name, subject))
#define WAITS(symbol, name, subject) GAPSCOPE_WRAP(symbol, timed(next, words, #name, subject, Nature::kWaits))
#define OPENS(symbol, name, stream) \
  GAPSCOPE_WRAP(symbol, opening(next, words, #name, stream, __builtin_return_address(0)))

// NOLINTBEGIN(bugprone-reserved-identifier): these are libc's names.
OPENS(open, open, false)
OPENS(open64, open, false)
OPENS(__open_2, open, false)
OPENS(__open64_2, open, false)
OPENS(fopen, fopen, true)
OPENS(fopen64, fopen, true)
WORKS(openat, openat, opened_descriptor<1>)
WORKS(openat64, openat, opened_descriptor<1>)
WORKS(__openat_2, openat, opened_descriptor<1>)
WORKS(__openat64_2, openat, opened_descriptor<1>)
WORKS(creat, creat, opened_descriptor<0>)
WORKS(creat64, creat, opened_descriptor<0>)
GAPSCOPE_WRAP(close, closing(next, words, "close", descriptor_at<0>))
GAPSCOPE_WRAP(fclose, closing(next, words, "fclose", stream_at<0>))

WORKS(read, read, descriptor_at<0>)
WORKS(__read_chk, read, descriptor_at<0>)
WORKS(pread, pread, descriptor_at<0>)
WORKS(pread64, pread, descriptor_at<0>)
WORKS(__pread_chk, pread, descriptor_at<0>)
WORKS(__pread64_chk, pread, descriptor_at<0>)
WORKS(readv, readv, descriptor_at<0>)
WORKS(preadv, preadv, descriptor_at<0>)
WORKS(preadv64, preadv, descriptor_at<0>)
WORKS(write, write, descriptor_at<0>)
WORKS(pwrite, pwrite, descriptor_at<0>)
WORKS(pwrite64, pwrite, descriptor_at<0>)
WORKS(writev, writev, descriptor_at<0>)
WORKS(pwritev, pwritev, descriptor_at<0>)
WORKS(pwritev64, pwritev, descriptor_at<0>)
WORKS(sendfile, sendfile, descriptor_at<0>)
WORKS(sendfile64, sendfile, descriptor_at<0>)
WORKS(copy_file_range, copy_file_range, descriptor_at<2>)
WORKS(fsync, fsync, descriptor_at<0>)
WORKS(fdatasync, fdatasync, descriptor_at<0>)
WORKS(syncfs, syncfs, descriptor_at<0>)
WORKS(sync_file_range, sync_file_range, descriptor_at<0>)
WORKS(sync, sync, no_file)
WORKS(msync, msync, no_file)
WORKS(ftruncate, ftruncate, descriptor_at<0>)
WORKS(ftruncate64, ftruncate, descriptor_at<0>)
WORKS(fallocate, fallocate, descriptor_at<0>)
WORKS(fallocate64, fallocate, descriptor_at<0>)
WORKS(posix_fallocate, posix_fallocate, descriptor_at<0>)
WORKS(posix_fallocate64, posix_fallocate, descriptor_at<0>)
WORKS(flock, flock, descriptor_at<0>)
WORKS(ioctl, ioctl, descriptor_at<0>)
WORKS(rename, rename, rename_target)
WORKS(unlink, unlink, path_at<0>)
WORKS(unlinkat, unlinkat, path_at<1>)
WORKS(remove, remove, path_at<0>)
WORKS(mkdir, mkdir, path_at<0>)
WORKS(stat, stat, path_at<0>)
WORKS(stat64, stat, path_at<0>)

// libc's own reads and writes underneath these are not seen.
WORKS(fread, fread, stream_at<3>)
WORKS(__fread_chk, fread, stream_at<4>)
WORKS(fgets, fgets, stream_at<2>)
WORKS(__fgets_chk, fgets, stream_at<3>)
WORKS(getline, getline, stream_at<2>)
WORKS(getdelim, getdelim, stream_at<3>)
WORKS(__getdelim, getdelim, stream_at<3>)
WORKS(fwrite, fwrite, stream_at<3>)
WORKS(fputs, fputs, stream_at<1>)
WORKS(puts, puts, standard_output)
WORKS(fflush, fflush, stream_at<0>)
WORKS(vfprintf, fprintf, stream_at<0>)
WORKS(__vfprintf_chk, fprintf, stream_at<0>)

WORKS(recv, recv, descriptor_at<0>)
WORKS(__recv_chk, recv, descriptor_at<0>)
WORKS(recvfrom, recvfrom, descriptor_at<0>)
WORKS(__recvfrom_chk, recvfrom, descriptor_at<0>)
WORKS(recvmsg, recvmsg, descriptor_at<0>)
WORKS(recvmmsg, recvmmsg, descriptor_at<0>)
WORKS(send, send, descriptor_at<0>)
WORKS(sendto, sendto, descriptor_at<0>)
WORKS(sendmsg, sendmsg, descriptor_at<0>)
WAITS(accept, accept, descriptor_at<0>)
WAITS(accept4, accept, descriptor_at<0>)
WAITS(connect, connect, descriptor_at<0>)
WAITS(poll, poll, polled)
WAITS(__poll_chk, poll, polled)
WAITS(ppoll, ppoll, polled)
WAITS(__ppoll_chk, ppoll, polled)
WAITS(select, select, selected)
WAITS(pselect, pselect, selected)
WAITS(epoll_wait, epoll_wait, no_file)
WAITS(epoll_pwait, epoll_pwait, no_file)

WAITS(sleep, sleep, no_file)
WAITS(usleep, usleep, no_file)
WAITS(nanosleep, nanosleep, no_file)
WAITS(clock_nanosleep, clock_nanosleep, no_file)
WAITS(pause, pause, no_file)
WAITS(sigsuspend, sigsuspend, no_file)
WAITS(sigwait, sigwait, no_file)
WAITS(sigwaitinfo, sigwaitinfo, no_file)
WAITS(sigtimedwait, sigtimedwait, no_file)
WAITS(waitpid, waitpid, no_file)
WAITS(waitid, waitid, no_file)
WAITS(wait4, wait4, no_file)
WAITS(system, system, no_file)
WAITS(pclose, pclose, no_file)
WORKS(sched_yield, sched_yield, no_file)
GAPSCOPE_WRAP(fork, forking(next, words))

WORKS(mmap, mmap, no_file)
WORKS(mmap64, mmap, no_file)
WORKS(munmap, munmap, no_file)
WORKS(madvise, madvise, no_file)
WORKS(mlock, mlock, no_file)
// NOLINTEND(bugprone-reserved-identifier)

// The printf family passes floating-point arguments too, so it is forwarded to its va_list forms.
#define PRINTS(symbol, parameters, last, next, ...)                                         \
  [[gnu::visibility("default")]] int print_##symbol parameters __asm__(#symbol);            \
  int print_##symbol parameters {                                                           \
    va_list list;                                                                           \
    va_start(list, last);                                                                   \
    const Word result = timed(next, {{__VA_ARGS__, word(&list)}}, "fprintf", stream_at<0>); \
    va_end(list);                                                                           \
    return static_cast<int>(result);                                                        \
  }

// NOLINTBEGIN(bugprone-reserved-identifier)
PRINTS(printf, (const char* format, ...), format, next_vfprintf, word(stdout), word(format))
PRINTS(fprintf, (FILE * stream, const char* format, ...), format, next_vfprintf, word(stream), word(format))
PRINTS(__printf_chk, (int flag, const char* format, ...), format, next___vfprintf_chk, word(stdout), flag, word(format))
PRINTS(__fprintf_chk, (FILE * stream, int flag, const char* format, ...), format, next___vfprintf_chk, word(stream),
       flag, word(format))
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace gapscope::interpose
