// Calls that may be on a pipe or a socket, with the thread at the other end, in whichever process.

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include <algorithm>
#include <cerrno>

#include "probes/interpose/shared_objects.h"
#include "probes/interpose/timed.h"

namespace gapscope::interpose {
namespace {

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

Subject epolled(const Words& words, Word result) {
  return {static_cast<int>(result) > 0 ? descriptor_of_epoll_word(words.pointer<const epoll_event>(1)->data.u64) : -1};
}

enum class Flow { kIn, kOut };

// Data that is written ends a reader's wait, and data that is read ends a writer's.
Word transferring(Next& next, const Words& words, const char* name, FindSubject find, Flow flow) {
  if (!recording()) return next(words);
  const Subject subject = find(words, 0);
  const int64_t start = rec::clock_now();
  const StreamKeys keys = keys_of_stream(subject.descriptor, start);
  const uint64_t own_key = flow == Flow::kIn ? keys.read : keys.written;
  note_act(own_key, rec::kNever);  // the other side may go on before this call returns
  const Word result = next(words);
  Call call{name, start, rec::clock_now()};
  const bool timed_out = result == -1 && errno == EAGAIN;
  note_act(own_key, call.end);
  if (!worth_a_record(call)) return result;
  credit(call, flow == Flow::kIn ? keys.written : keys.read, timed_out ? INT64_MAX : start);
  if (timed_out) call.ending = Ending::kTimedOut;
  write_call(call, subject);
  return result;
}

bool awaits_room(const Words& words, int descriptor) {
  const auto* entries = words.pointer<const pollfd>(0);
  return std::any_of(entries, entries + static_cast<unsigned>(words.at[1]), [&](const pollfd& entry) {
    return entry.fd == descriptor && (entry.events & (POLLIN | POLLOUT)) == POLLOUT;
  });
}

// `count` is how many descriptors it waits for.
Word polling(Next& next, const Words& words, const char* name, FindSubject find, Word count) {
  if (!recording()) return next(words);
  const int64_t start = rec::clock_now();
  const Word result = next(words);
  // A wait for no descriptor at all is how some programs sleep.
  Call call{static_cast<int>(count) == 0 ? "sleep" : name, start, rec::clock_now(), Nature::kWaits};
  if (!worth_a_record(call)) return result;
  const Subject subject = find(words, result);
  const StreamKeys keys = keys_of_stream(subject.descriptor, call.end);
  const bool timed_out = static_cast<int>(result) == 0;
  const bool for_room = find == polled && subject.descriptor >= 0 && awaits_room(words, subject.descriptor);
  if (for_room) call.name = "poll to write";
  credit(call, for_room ? keys.read : keys.written, timed_out ? INT64_MAX : start);
  if (timed_out) call.ending = Ending::kTimedOut;
  write_call(call, subject);
  return result;
}

Word registering(Next& next, const Words& words) {
  const Word result = next(words);
  const bool has_word = static_cast<int>(result) == 0 && static_cast<int>(words.at[1]) != EPOLL_CTL_DEL;
  if (has_word) note_epoll_word(words.pointer<const epoll_event>(3)->data.u64, static_cast<int>(words.at[2]));
  return result;
}

Word pairing(Next& next, const Words& words) {
  const Word result = next(words);
  if (static_cast<int>(result) == 0 && channel != nullptr) note_socket_pair(words.pointer<const int>(3));
  return result;
}

}  // namespace

#define READS(symbol, name, subject) GAPSCOPE_WRAP(symbol, transferring(next, words, #name, subject, Flow::kIn))
#define WRITES(symbol, name, subject) GAPSCOPE_WRAP(symbol, transferring(next, words, #name, subject, Flow::kOut))
#define POLLS(symbol, name, subject, count) GAPSCOPE_WRAP(symbol, polling(next, words, #name, subject, count))

// NOLINTBEGIN(bugprone-reserved-identifier): these are libc's names.
READS(read, read, descriptor_at<0>)
READS(__read_chk, read, descriptor_at<0>)
READS(readv, readv, descriptor_at<0>)
READS(recv, recv, descriptor_at<0>)
READS(__recv_chk, recv, descriptor_at<0>)
READS(recvfrom, recvfrom, descriptor_at<0>)
READS(__recvfrom_chk, recvfrom, descriptor_at<0>)
READS(recvmsg, recvmsg, descriptor_at<0>)
READS(recvmmsg, recvmmsg, descriptor_at<0>)
WRITES(write, write, descriptor_at<0>)
WRITES(writev, writev, descriptor_at<0>)
WRITES(sendfile, sendfile, descriptor_at<0>)
WRITES(sendfile64, sendfile, descriptor_at<0>)
WRITES(send, send, descriptor_at<0>)
WRITES(sendto, sendto, descriptor_at<0>)
WRITES(sendmsg, sendmsg, descriptor_at<0>)
WRITES(eventfd_write, write, descriptor_at<0>)

// libc's own reads and writes underneath these are not seen.
READS(fread, fread, stream_at<3>)
READS(__fread_chk, fread, stream_at<4>)
READS(fgets, fgets, stream_at<2>)
READS(__fgets_chk, fgets, stream_at<3>)
READS(getline, getline, stream_at<2>)
READS(getdelim, getdelim, stream_at<3>)
READS(__getdelim, getdelim, stream_at<3>)
WRITES(fwrite, fwrite, stream_at<3>)
WRITES(fflush, fflush, stream_at<0>)

WAITS(accept, accept, descriptor_at<0>)
WAITS(accept4, accept, descriptor_at<0>)
WAITS(connect, connect, descriptor_at<0>)
POLLS(poll, poll, polled, words.at[1])
POLLS(__poll_chk, poll, polled, words.at[1])
POLLS(ppoll, ppoll, polled, words.at[1])
POLLS(__ppoll_chk, ppoll, polled, words.at[1])
POLLS(select, select, selected, words.at[0])
POLLS(pselect, pselect, selected, words.at[0])
POLLS(epoll_wait, epoll_wait, epolled, 1)
POLLS(epoll_pwait, epoll_pwait, epolled, 1)
POLLS(epoll_pwait2, epoll_pwait2, epolled, 1)
GAPSCOPE_SINCE(epoll_pwait2, 2.35)
// NOLINTEND(bugprone-reserved-identifier)
GAPSCOPE_WRAP(epoll_ctl, registering(next, words))
GAPSCOPE_WRAP(socketpair, pairing(next, words))

}  // namespace gapscope::interpose
