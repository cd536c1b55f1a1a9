// Sends one datagram, and learns from the kernel when it left.
//
// The driver stamps a packet as it hands it to the card, which on a link with no queue is before sendmsg returns. The
// stamp comes back through the socket's error queue with a copy of the packet, which tells whose it is.
#pragma once

#include <sys/socket.h>

#include <optional>

#include "engine/time/clock_pair.h"
#include "engine/time/host_clock.h"

namespace shardclock {

// The socket must have SOF_TIMESTAMPING_SOFTWARE. `message` has one buffer, and at most an address to send from as its
// control data. Returns the wall time at which it left, 0 if the kernel has not said, or nothing if it was refused.
std::optional<WallTime> send_with_stamp(int socket, msghdr message);

// A stamp that came too late, or an ICMP error under IP_RECVERR, makes poll() report an error on the socket until it is
// taken.
void empty_error_queue(int socket);

template <class Time>
struct Departure {
  bool sent = false;
  Time earliest;  // With no stamp, a time from just before the send.
  bool stamped = false;
};

// The same, in the time that `now` reads.
template <class Now, class Time = std::invoke_result_t<Now>>
Departure<Time> send_and_time(int socket, const msghdr& message, Now&& now) {
  const auto read_both = [&] { return ClockPair<Time>{now(), WallTime(read_kernel_clock(CLOCK_REALTIME))}; };
  const ClockPair<Time> before = read_both();
  const std::optional<WallTime> stamp = send_with_stamp(socket, message);
  const std::optional<Time> left = stamp ? earliest_between(before, *stamp, read_both()) : std::nullopt;
  return {stamp.has_value(), left.value_or(before.time), left.has_value()};
}

}  // namespace shardclock
