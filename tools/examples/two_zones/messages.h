// The game's own protocol. Both ends are this one program, so messages travel as plain structs.
#pragma once

#include <shardclock/shardclock.hpp>

#include <array>
#include <variant>

using Port = uint16_t;  // Everyone is on 127.0.0.1.

// A clock request or its reply. The game carries the bytes, and never looks inside.
struct ClockPacket {
  std::array<uint8_t, SHARDCLOCK_PACKET_SIZE> bytes;
};

struct Input {
  uint32_t sequence = 0;
  shardclock::shard_time sent;     // By the client's clock, for its pacer.
  shardclock::shard_time aimed;    // When it should take effect.
  shardclock::shard_time claimed;  // When the player says that it acted, for the referee.
  uint64_t echo = 0;               // The tag of the newest snapshot that the player had.
  bool shot = false;
};

// The oldest inputs that the zone has not acknowledged, so that it gets each one in order though packets are lost.
struct Inputs {
  std::array<Input, 16> inputs;
  size_t count = 0;
};

// When an input reached the zone.
struct Report {
  shardclock::shard_time sent;
  shardclock::shard_time arrived;
};

struct Snapshot {
  shardclock::shard_time sent;
  uint64_t tag = 0;  // Random, so that a player can echo only a snapshot that it has had.
  shardclock::game_clock_bytes clock;
  shardclock::game_time time;
  double cart = 0;  // The world: a cart that rolls one metre in each second of game time.
  uint32_t next_input = 0;
  std::array<Report, 8> reports;
  size_t report_count = 0;
};

// Tells a player which zone has it now.
struct Moved {
  Port zone = 0;
};

// From zone to zone.
struct Handoff {
  uint64_t session_id = 0;
  Port player = 0;
  uint32_t next_input = 0;
  std::array<uint8_t, SHARDCLOCK_REFEREE_STATE_SIZE> referee;
};

using Message = std::variant<ClockPacket, Inputs, Snapshot, Moved, Handoff>;
