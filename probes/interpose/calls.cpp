// Calls on files, memory and processes.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>

#include "probes/interpose/shared_objects.h"
#include "probes/interpose/shortcuts.h"
#include "probes/interpose/timed.h"
#include "probes/runtimes/hooks.h"

namespace gapscope::interpose {
namespace {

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

Word closing(Next& next, const Words& words, const char* name, FindSubject subject) {
  const int descriptor = subject(words, 0).descriptor;
  const bool recorded = recording();
  char path[kLongestKeptPath];
  if (recorded) take_kept_path(descriptor, path);
  keep_path(descriptor, "");
  if (!recorded) return next(words);
  forget_stream(descriptor);
  const int64_t start = rec::clock_now();
  const Word result = next(words);
  Call call{name, start, rec::clock_now()};
  if (worth_a_record(call)) write_call(call, {AT_FDCWD, path});
  return result;
}

// What a process opens shows which language runtime it is, at a moment when that runtime may be called.
Word opening(Next& next, const Words& words, const char* name, bool stream, const void* caller) {
  const Word result = timed(next, words, name, stream ? opened_stream : opened_descriptor<0>);
  const bool opened = stream ? result != 0 : static_cast<int>(result) >= 0;
  if (!opened || channel == nullptr) return result;
  const char* path = words.pointer<const char>(0);
  keep_path(stream ? descriptor_of(reinterpret_cast<FILE*>(result)) : static_cast<int>(result), path);
  runtimes::file_opened(path, caller);
  return result;
}

Word forking(Next& next, const Words& words) {
  if (!recording()) return forking_between_changes(next, words);
  const int64_t start = rec::clock_now();
  const Word result = forking_between_changes(next, words);
  if (static_cast<int>(result) > 0 && recording()) write_call({"fork", start, rec::clock_now()});
  return result;
}

Word word(const void* pointer) { return reinterpret_cast<Word>(pointer); }

}  // namespace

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

GAPSCOPE_WRAP(dup2, (keep_path(static_cast<int>(words.at[1]), ""), next(words)))
GAPSCOPE_WRAP(dup3, (keep_path(static_cast<int>(words.at[1]), ""), next(words)))

WORKS(pread, pread, descriptor_at<0>)
WORKS(pread64, pread, descriptor_at<0>)
WORKS(__pread_chk, pread, descriptor_at<0>)
WORKS(__pread64_chk, pread, descriptor_at<0>)
WORKS(preadv, preadv, descriptor_at<0>)
WORKS(preadv64, preadv, descriptor_at<0>)
WORKS(preadv2, preadv2, descriptor_at<0>)
WORKS(preadv64v2, preadv2, descriptor_at<0>)
WORKS(pwritev2, pwritev2, descriptor_at<0>)
WORKS(pwritev64v2, pwritev2, descriptor_at<0>)
WORKS(pwrite, pwrite, descriptor_at<0>)
WORKS(pwrite64, pwrite, descriptor_at<0>)
WORKS(pwritev, pwritev, descriptor_at<0>)
WORKS(pwritev64, pwritev, descriptor_at<0>)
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
WORKS(ioctl, ioctl, descriptor_at<0>)
WORKS(rename, rename, rename_target)
WORKS(unlink, unlink, path_at<0>)
WORKS(unlinkat, unlinkat, path_at<1>)
WORKS(remove, remove, path_at<0>)
WORKS(mkdir, mkdir, path_at<0>)
WORKS(stat, stat, path_at<0>)
WORKS(stat64, stat, path_at<0>)
WORKS(lstat, lstat, path_at<0>)
WORKS(lstat64, lstat, path_at<0>)
WORKS(fstatat, stat, no_file)  // the path of these three may be null
WORKS(fstatat64, stat, no_file)
GAPSCOPE_SINCE(stat, 2.33)
GAPSCOPE_SINCE(stat64, 2.33)
GAPSCOPE_SINCE(lstat, 2.33)
GAPSCOPE_SINCE(lstat64, 2.33)
GAPSCOPE_SINCE(fstatat, 2.33)
GAPSCOPE_SINCE(fstatat64, 2.33)
WORKS(statx, statx, no_file)
WORKS(access, access, path_at<0>)
WORKS(opendir, opendir, no_file)
WORKS(readdir, readdir, no_file)
WORKS(readdir64, readdir, no_file)

// libc's own reads and writes underneath these are not seen.
WORKS(fputs, fputs, stream_at<1>)
WORKS(puts, puts, standard_output)
WORKS(vfprintf, fprintf, stream_at<0>)
WORKS(__vfprintf_chk, fprintf, stream_at<0>)

WAITS(pause, pause, no_file)
WAITS(sigsuspend, sigsuspend, no_file)
WAITS(sigwait, sigwait, no_file)
WAITS(sigwaitinfo, sigwaitinfo, no_file)
WAITS(sigtimedwait, sigtimedwait, no_file)
WAITS(waitid, waitid, no_file)
WAITS(system, system, no_file)
WAITS(pclose, pclose, no_file)
WORKS(sched_yield, sched_yield, no_file)
WAITS(waitpid, waitpid, no_file)
WAITS(wait4, wait4, no_file)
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
