#include "probes/outside/peers.h"

#include <fmt/core.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <iterator>
#include <sstream>

#include "probes/channel/channel.h"
#include "probes/machine/kernel_files.h"
#include "probes/outside/descriptor.h"
#include "probes/outside/proc.h"

namespace gapscope::outside {
namespace {

constexpr std::string_view kSocket = "socket:[";

std::string socket_named(const auto& inode) { return fmt::format("{}{}]", kSocket, inode); }

// /proc does not pair Unix sockets, but the kernel tells anybody who asks.
std::string unix_peer_of(const std::string& stream) {
  struct {
    nlmsghdr head{sizeof(nlmsghdr) + sizeof(unix_diag_req), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST};
    unix_diag_req body{AF_UNIX, 0, 0, UINT32_MAX, 0, UDIAG_SHOW_PEER, {UINT32_MAX, UINT32_MAX}};
  } question;
  question.body.udiag_ino = machine::leading_integer(stream.substr(kSocket.size())).value_or(0);
  struct {
    nlmsghdr head;
    unix_diag_msg body;
    nlattr attribute;
    uint32_t peer;
  } answer{};
  const Descriptor kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  const bool answered = send(kernel.get(), &question, sizeof question, 0) > 0 &&
                        recv(kernel.get(), &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer;
  return answered && answer.head.nlmsg_type == SOCK_DIAG_BY_FAMILY && answer.attribute.nla_type == UNIX_DIAG_PEER
             ? socket_named(answer.peer)
             : "";
}

std::vector<std::vector<std::string>> socket_table(uint32_t pid, const char* name, size_t columns) {
  std::vector<std::vector<std::string>> rows;
  for (const std::string& line : machine::lines_of(fmt::format("/proc/{}/net/{}", pid, name))) {
    std::istringstream words(line);
    if (rows.emplace_back(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>()).size() <
        columns)
      rows.pop_back();
  }
  return rows;
}

}  // namespace

void Peers::read_sockets(uint32_t pid) {
  enum Tcp { kLocal = 1, kRemote, kState, kTcpInode = 9 };
  enum Unix { kFlags = 3, kUnixInode = 6 };
  // An address of version 4 may stand at the end of one of version 6.
  const auto tail = [](const std::string& address) {
    return address.substr(address.size() - std::min<size_t>(address.size(), 13));
  };
  std::map<std::pair<std::string, std::string>, std::string> by_addresses;
  for (const char* table : {"tcp", "tcp6"}) {
    for (const auto& row : socket_table(pid, table, kTcpInode + 1)) {
      if (row[kState] == "0A") listening_.insert(socket_named(row[kTcpInode]));
      by_addresses[{tail(row[kLocal]), tail(row[kRemote])}] = socket_named(row[kTcpInode]);
    }
  }
  for (const auto& [addresses, name] : by_addresses) {
    const auto other = by_addresses.find({addresses.second, addresses.first});
    connected_[name] = other != by_addresses.end() ? other->second : "";
  }
  for (const auto& row : socket_table(pid, "unix", kUnixInode + 1)) {
    if (row[kFlags] == "00010000") listening_.insert(socket_named(row[kUnixInode]));
  }
}

// A large job has thousands of descriptors, so reading them all may take only a small part of the time.
void Peers::read_if_stale(uint32_t pid, const std::string& stream) {
  constexpr int64_t kPauseForEachReading = 10;
  constexpr int64_t kFreshFor = 500 * rec::kMillisecond;
  const int64_t now = rec::clock_now();
  if (now - read_at_ < std::max(kPauseForEachReading * reading_took_, ends_.contains(stream) ? kFreshFor : 0)) return;
  ends_.clear();
  connected_.clear();
  listening_.clear();
  for (const auto& [member, parent] : job_.members()) {
    const std::string folder = fmt::format("/proc/{}/fd/", member);
    for (const uint32_t number : numbers_in(folder)) {
      // The link's own mode says how the descriptor was opened.
      if (struct stat link{}; lstat((folder + std::to_string(number)).c_str(), &link) == 0)
        ends_.emplace(descriptor_path(member, number),
                      End{member, (link.st_mode & S_IRUSR) != 0, (link.st_mode & S_IWUSR) != 0});
    }
  }
  read_sockets(pid);
  read_at_ = rec::clock_now();
  reading_took_ = read_at_ - now;
}

std::set<uint32_t> Peers::of(uint32_t pid, const std::string& stream, bool writing) {
  read_if_stale(pid, stream);
  const auto tcp = connected_.find(stream);
  const std::string other = tcp != connected_.end()       ? tcp->second
                            : stream.starts_with(kSocket) ? unix_peer_of(stream)
                                                          : stream;
  std::set<uint32_t> peers;
  for (auto [end, last] = ends_.equal_range(other); end != last && !other.empty(); ++end) {
    if (writing ? end->second.reads : end->second.writes) peers.insert(end->second.pid);
  }
  return peers;
}

bool Peers::is_listening(uint32_t pid, const std::string& stream) {
  read_if_stale(pid, stream);
  return listening_.contains(stream);
}

}  // namespace gapscope::outside
