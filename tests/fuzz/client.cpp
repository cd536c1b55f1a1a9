// Replies of any content, in any order, at any local time, through the client's C API.
#include <shardclock/client.h>

#include <array>
#include <memory>

#include "engine/sdk/session_text.h"
#include "engine/wire/native.h"
#include "tests/fuzz/fuzz.h"

namespace shardclock::fuzz {
namespace {

using Packet = std::array<uint8_t, native::kSize>;

constexpr int64_t kRange = int64_t{1} << 61;

// A game, its network and its servers, all of which do as the input says.
class Game {
 public:
  explicit Game(FuzzedDataProvider& input) : input_(input) {
    const shardclock_client_config config{
        .servers = input.PickValueInArray<uint32_t>({1, 1, 2, 3, SHARDCLOCK_MAX_SERVERS}),
        .filter = input.ConsumeIntegralInRange<uint32_t>(0, SHARDCLOCK_FILTER_MEDIAN),
        .max_drift_ppm = input.PickValueInArray<int64_t>({0, 1, 100'000}),
        .resolution_ns = input.PickValueInArray<int64_t>({0, 1, kSecond}),
        .interval_ns = input.PickValueInArray<int64_t>({0, kMillisecond, kHour}),
        .seed = {1, 2}};
    client_.reset(shardclock_client_create(&config));
    REQUIRE(client_ != nullptr);
    if (input.ConsumeBool()) return;
    session_ = {Signer::player, 1, 2, ShardTime(kDay), {3, 4}};
    REQUIRE(shardclock_client_set_session(client_.get(), format_session(session_).c_str()) == 0);
  }

  void act() {
    const auto action = input_.ConsumeIntegralInRange(0, 19);
    if (action == 0) {
      now_ = any_magnitude(input_) % kRange;
    } else if (action == 1) {
      shardclock_client_hint(client_.get(), any_magnitude(input_), 60, 1, now_);
    } else if (action == 2) {
      deliver(input_.ConsumeBytes<uint8_t>(input_.ConsumeIntegral<uint8_t>()));
    } else if (action == 3) {
      offset_ = any_magnitude(input_) % kRange;
    } else if (action == 4) {
      shardclock_client_resync(client_.get());
    } else if (action == 5) {
      REQUIRE(shardclock_client_replace_servers(client_.get(), input_.ConsumeIntegralInRange<uint32_t>(1, 3)) == 0);
    } else if (action == 6) {
      shardclock_client_saw_server_time(client_.get(), any_magnitude(input_));
    } else if (action == 7) {
      now_ = std::max(now_ - input_.ConsumeIntegral<uint8_t>() * kMillisecond, -kRange);
    } else if (action < 13) {
      send();
    } else {
      answer();
    }
    check_reading();
  }

 private:
  struct Sent {
    uint64_t nonce;
    int64_t at;
  };

  void wait(Nanos length) { now_ = std::min(now_ + length, kRange); }

  // Mostly a little before it, as an arrival is.
  int64_t near_now() {
    const auto distance = input_.ConsumeIntegral<uint8_t>();
    return distance == UINT8_MAX ? any_magnitude(input_) : now_ - (distance - 16) * kMillisecond / 4;
  }

  void send() {
    wait(input_.ConsumeIntegral<uint8_t>() * 16 * kMillisecond);
    for (Packet packet; shardclock_client_poll(client_.get(), now_, packet.data()) >= 0;) {
      sent_.push_back({load<uint64_t>(&packet[native::kNonceAt]), now_});
    }
    REQUIRE(shardclock_client_next_poll(client_.get()) > now_);
  }

  void answer() {
    if (sent_.empty()) return;
    const Sent request =
        sent_.rbegin()[input_.ConsumeIntegralInRange<size_t>(0, std::min<size_t>(sent_.size() - 1, 31))];
    const ShardTime stamp(request.at + offset_ + input_.ConsumeIntegral<uint8_t>() * 100 * kMicrosecond);
    wait(input_.ConsumeIntegral<uint8_t>() * kMillisecond);
    Packet reply;
    native::write_reply(reply.data(), request.nonce, stamp, stamp, {.timeline = 1, .state = State::synced}, session_);
    const Packet honest = reply;
    if (input_.ConsumeBool()) damage(input_, reply.data(), reply.size());
    const bool signs = session_.signer != Signer::nobody, has_key = input_.ConsumeBool();
    if (signs && has_key) store(&reply[native::kMacAt], native::reply_mac(session_.key, reply.data()));

    if (deliver({reply.begin(), reply.end()}) != SHARDCLOCK_ACCEPTED) return;
    REQUIRE(!signs || has_key || reply == honest);
    REQUIRE(deliver({reply.begin(), reply.end()}) == SHARDCLOCK_DUPLICATE);
  }

  shardclock_outcome deliver(const std::vector<uint8_t>& bytes) {
    const int64_t before = shardclock_client_time(client_.get(), now_);
    const int64_t latest = near_now(), earliest = input_.ConsumeBool() ? latest : near_now();
    const shardclock_outcome outcome =
        shardclock_client_receive_between(client_.get(), bytes.data(), bytes.size(), earliest, latest);
    REQUIRE(outcome < SHARDCLOCK_OUTCOME_COUNT &&
            shardclock_client_count(client_.get(), outcome) == ++counts_[outcome]);
    REQUIRE(outcome == SHARDCLOCK_ACCEPTED || shardclock_client_time(client_.get(), now_) == before);
    return outcome;
  }

  void check_reading() {
    shardclock_client_reading reading;
    const bool has_time = shardclock_client_read(client_.get(), now_, &reading) != SHARDCLOCK_UNSYNCED;
    REQUIRE(reading.shard_ns == shardclock_client_time(client_.get(), now_));
    REQUIRE(has_time == (reading.shard_ns != SHARDCLOCK_NO_TIME));
    if (has_time) {
      REQUIRE(reading.earliest_ns <= reading.shard_ns && reading.shard_ns <= reading.latest_ns);
      REQUIRE(reading.tick_phase >= 0 && reading.tick_phase < 1);
      REQUIRE(reading.shard_ns >= last_.shard_ns || reading.steps != last_.steps);
      last_ = reading;
    }
    const int64_t stamp = shardclock_client_input_stamp(client_.get(), now_);
    REQUIRE(stamp >= last_stamp_ || reading.step_cause == SHARDCLOCK_STEP_NEW_TIMELINE);
    last_stamp_ = stamp;
  }

  FuzzedDataProvider& input_;
  std::unique_ptr<shardclock_client, decltype(&shardclock_client_destroy)> client_{nullptr, shardclock_client_destroy};
  Session session_;
  int64_t now_ = 1000 * kSecond;
  int64_t last_stamp_ = SHARDCLOCK_NO_TIME;
  Nanos offset_ = kHour;
  std::vector<Sent> sent_;
  std::array<uint64_t, SHARDCLOCK_OUTCOME_COUNT> counts_{};
  shardclock_client_reading last_{.shard_ns = SHARDCLOCK_NO_TIME};
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  Game game(input);
  while (input.remaining_bytes() > 0) game.act();
  return 0;
}

}  // namespace shardclock::fuzz
