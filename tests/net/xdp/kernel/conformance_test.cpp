// io_uring, recvmmsg and XDP are given the same seeded frames, and must give the same verdicts and reply bytes.
#include <random>

#include "engine/keys/key_file.h"
#include "engine/wire/ntp.h"
#include "net/socket/thread.h"
#include "tests/net/xdp/kernel/network.h"

namespace shardclock::test {
namespace {

struct Case {
  Bytes frame;
  Session session;
};

class Cases {
 public:
  explicit Cases(const ServerKey& key) : key_(key) {}

  Case next() {
    const Session session = any_session();
    Packet packet = packet_to_server(below(2) == 0, any_payload(session));
    packet.from.port = ++port_;
    if (below(3) == 0) spoil(packet);
    Bytes frame = packet.frame();
    if (below(16) == 0) frame[14 + below(packet.udp_at() + 8 - 14)] ^= 1 << below(8);
    if (below(32) == 0) frame.resize(14 + below(frame.size()));
    return {frame, session};
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }

  Session any_session() {
    if (below(2) == 0) return {};
    const ShardTime expiry(below(4) == 0 ? 0 : 100 * kDay);
    return key_.issuer(below(4) == 0 ? Signer::member : Signer::player).mint(random_(), expiry);
  }

  Bytes any_payload(const Session& session) {
    const bool is_ntp = session.signer == Signer::nobody && below(2) == 0;
    Bytes payload = is_ntp ? ntp_request(random_()) : native_request(random_(), session);
    if (below(3) == 0) payload[below(6)] = random_();
    if (below(8) == 0) payload[below(payload.size())] = random_();
    if (below(8) == 0) payload.resize(std::array{0, 47, 48, 49, 68, 79, 80, 81, 1200}[below(9)]);
    return payload;
  }

  void spoil(Packet& packet) {
    const bool v6 = packet.v6();
    switch (below(10)) {
      case 0: packet.checksum = Checksum::wrong; break;
      case 1: packet.checksum = Checksum::absent; break;
      case 2: packet.options = v6 ? Bytes{IPPROTO_UDP, 0, 1, 4, 0, 0, 0, 0} : Bytes{1, 1, 1, 0}; break;
      case 3: packet.fragment = std::array{0x2000, 0x0001, 0x4000}[below(3)]; break;
      case 4: ++packet.to.port; break;
      case 5: packet.to.ip.back() = 9; break;
      case 6: packet.to.mac.back() = 9; break;
      case 7: packet.to = {Bytes(6, 0xff), ip(v6 ? "ff02::1" : "10.0.0.255"), kServerPort}; break;
      case 8: packet.from.port = 0; break;
      default:
        packet.from.ip = ip(v6 ? std::array{"::1", "ff02::1", "ff05::2", "::1"}[below(4)]
                               : std::array{"127.0.0.1", "224.0.0.1", "10.0.0.1", "10.0.0.255"}[below(4)]);
    }
  }

  ServerKey key_;
  std::mt19937_64 random_{20270102};
  uint16_t port_ = 2000;
};

// The reply as a frame, once the fields that depend on the time have been checked and cleared.
Bytes timeless(Packet reply, const Session& session) {
  Bytes& bytes = reply.payload;
  const auto clear = [&](size_t at, size_t size) { std::fill_n(bytes.begin() + at, size, 0); };
  if (bytes.size() == ntp::kSize) {
    EXPECT_LE(slice(bytes, ntp::kReceiveAt, 8), slice(bytes, ntp::kTransmitAt, 8));
    clear(ntp::kDispersionAt, 4), clear(ntp::kReferenceAt, 8), clear(ntp::kReceiveAt, 16);
  } else {
    const bool is_signed = native::Header{load<uint64_t>(bytes.data())}.signer() != Signer::nobody;
    native::Reply read;
    EXPECT_EQ(native::read_reply(bytes.data(), bytes.size(), is_signed ? session : Session{}, read),
              native::ReplyCheck::ok);
    EXPECT_LE(read.t2, read.t3);
    clear(native::kT2At, 16), clear(native::kUtcOffsetAt, 16), clear(native::kMacAt, 8);
  }
  return reply.frame();
}

class Conformance : public NetworkTest {
 protected:
  using Verdicts = decltype(Tally::verdicts);

  // The replies to one frame. Three requests follow it, one down each way that it can take, to show when it is done.
  std::vector<Bytes> replies_to(const Case& sent) {
    constexpr uint16_t kMarkerPort = 1;
    send(sent.frame);
    const Bytes plain = ntp_request(1), padded = plain + Bytes(4);
    for (Packet marker :
         {packet_to_server(false, plain), packet_to_server(false, padded), packet_to_server(true, padded)}) {
      marker.from.port = kMarkerPort;
      send(marker.frame());
    }
    std::vector<Bytes> replies;
    for (int markers = 0; markers < 3;) {
      const std::optional<Packet> reply = receive();
      if (!reply) throw std::runtime_error("the server stopped answering");
      reply->to.port == kMarkerPort ? void(++markers) : replies.push_back(timeless(*reply, sent.session));
    }
    return replies;
  }

  Verdicts rejections() {
    Verdicts verdicts = daemon().stats().total.verdicts;
    verdicts[static_cast<size_t>(Verdict::answered)] = 0;
    return verdicts;
  }
};

TEST_F(Conformance, EveryPathGivesTheSameVerdictsAndBytes) {
  const TempDir home;
  const ClusterKeys keys = {{1, {2, 3}}};
  create_key_file(home / "key", keys);
  const Words common = {"--key-file", home / "key", "--rate-limit", "off"};
  // Frames keep their order only while one core sends them, and the markers rely on that order.
  pin_to_core(allowed_cores().front());

  struct Expected {
    Case sent;
    std::vector<Bytes> replies;
    Verdicts rejections_so_far;
  };
  std::vector<Expected> script;
  serve(common + Words{"--io", "mmsg"});
  for (Cases cases(key_ring(keys).keys[0]); script.size() < 1500;) {
    const Case sent = cases.next();
    script.push_back({sent, replies_to(sent), rejections()});
  }
  daemon().process().stop();
  const Verdicts totals = daemon().stats().total.verdicts;
  for (size_t verdict = 0; verdict < kVerdictCount; ++verdict) {
    const bool ruled_out = verdict == size_t(Verdict::token_required) || verdict == size_t(Verdict::rate_limited);
    EXPECT_EQ(totals[verdict] == 0, ruled_out) << kVerdictNames[verdict];
  }

  for (const Words& path : {Words{"--io", "auto"}, Words{"--xdp", "s0"}}) {
    serve(common + path);
    for (const Expected& expected : script) {
      SCOPED_TRACE(path[0] + " " + testing::PrintToString(expected.sent.frame));
      ASSERT_EQ(replies_to(expected.sent), expected.replies);
      ASSERT_TRUE(eventually([&] { return rejections() == expected.rejections_so_far; }));
    }
    daemon().process().stop();
    EXPECT_EQ(daemon().stats().total.verdicts, totals) << path[0];
  }
  EXPECT_GT(xdp_tally().answered(), 0);
  EXPECT_GT(xdp_tally().rejected(), 0);
}

}  // namespace
}  // namespace shardclock::test
