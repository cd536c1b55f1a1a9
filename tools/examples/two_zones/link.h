// A UDP socket on loopback, whose packets are delayed and lost on the way out as a real link's would be.
#pragma once

#include <map>
#include <random>

#include "messages.h"

struct Conditions {
  double delay_ms = 0;   // Each way.
  double jitter_ms = 0;  // The mean of an exponential queue.
  double loss = 0;
};

struct Received {
  Message message;
  Port from = 0;
  shardclock::wall_time kernel_stamp;
};

class Link {
 public:
  using Clock = std::chrono::steady_clock;

  Link();
  Link(const Link&) = delete;
  ~Link();

  Port port() const { return port_; }
  // For packets to and from one player. Others pass at once.
  static void set_conditions(Port player, Conditions conditions);

  void send(Port to, const Message& message);
  // Lets go of the packets whose delay is over, and returns when the next one's is.
  Clock::time_point flush();
  std::optional<Received> receive() const;

 private:
  int socket_;
  Port port_ = 0;
  std::mt19937_64 random_{std::random_device()()};
  std::multimap<Clock::time_point, std::pair<Port, Message>> delayed_;
};
