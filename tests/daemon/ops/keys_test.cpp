#include <fmt/format.h>
#include <shardclock/session.hpp>
#include <sys/stat.h>

#include <future>

#include "engine/keys/rotation.h"
#include "tests/daemon/ops/operator.h"

namespace shardclock::test {
namespace {

namespace fs = std::filesystem;
using Keys = Keyed;

const std::string kDigits = "00112233445566778899aabbccddeeff", kLine = "cluster-key:7:" + kDigits;

std::string refusal_of(const std::string& text) {
  try {
    parse_key_file(text, "keys");
    return "accepted";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

TEST(KeyFile, ReadsTheSameHoweverItWasSaved) {
  for (const std::string& text :
       {kLine, kLine + "\n", kLine + "\r\n\r\n", "\xef\xbb\xbf" + kLine, "\xef\xbb\xbf# a\r\n" + kLine, "#\r" + kLine,
        " \t" + kLine + "  # new\n", std::string("cluster-key:7:00112233445566778899AABBCCDDEEFF")}) {
    const ClusterKeys keys = parse_key_file(text, "keys");
    ASSERT_EQ(keys.size(), 1U) << text;
    EXPECT_EQ(keys[0].id, 7);
    EXPECT_EQ(keys[0].key.low, 0x0011223344556677U);
    EXPECT_EQ(keys[0].key.high, 0x8899aabbccddeeffU);
  }
}

TEST(KeyFile, ARefusalNamesTheLineAndNeverTheKey) {
  std::string five;
  for (int id = 1; id <= 5; ++id) five += fmt::format("cluster-key:{}:{}\n", id, kDigits);
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"# only this\n", "holds no key"},
           {"\r\n" + kLine + "0", "line 2: expected"},
           {kLine.substr(0, kLine.size() - 1), "line 1: expected"},
           {kDigits, "line 1: expected"},
           {"cluster-key:0:" + kDigits, "line 1: expected"},
           {"cluster-key:256:" + kDigits, "line 1: expected"},
           {"token-key:7:" + kDigits, "this is a token key"},
           {std::string(kLine).append("\n").append(kLine), "line 2: a second key has the id 7"},
           {five, "line 5: more than 4 keys"}}) {
    EXPECT_THAT(refusal_of(text), AllOf(HasSubstr(cause), Not(HasSubstr("2233"))));
  }
}

TEST_F(Keys, KeygenWritesAPrivateRandomKeyAndNeverOverwrites) {
  const std::string other = home_ / "other.key", link = home_ / "link", before = read_file(keys_);
  ASSERT_EQ(shardclock({"keygen", other}, [] { umask(0); }).status, 0);
  EXPECT_EQ(fs::status(other).permissions(), fs::perms(0600));
  EXPECT_NE(read_file(other), before);

  fs::create_symlink(home_ / "planted", link);
  for (const std::string& taken : {keys_, link}) {
    const Outcome outcome = shardclock({"keygen", taken});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("never overwritten"));
  }
  EXPECT_EQ(read_file(keys_), before);
  EXPECT_FALSE(fs::exists(home_ / "planted"));
}

TEST(Rotation, GoesOnPastTheLastIdAndRefusesEveryStepOutOfTurn) {
  ClusterKeys keys = {random_key(1)};
  for (int round = 1; round <= 600; ++round) {
    const uint8_t old_id = keys[0].id;
    EXPECT_THROW(promote_key(keys), std::runtime_error);
    add_key(keys);
    ASSERT_EQ(keys[0].id, old_id);
    EXPECT_THROW(add_key(keys), std::runtime_error);
    EXPECT_THROW(retire_keys(keys), std::runtime_error);
    promote_key(keys);
    ASSERT_EQ(keys.at(1).id, old_id);
    EXPECT_THROW(promote_key(keys), std::runtime_error);
    retire_keys(keys);
    ASSERT_EQ(keys.size(), 1U);
    ASSERT_EQ(keys[0].id, round % 255 + 1);
  }
}

TEST_F(Keys, RotateKeepsTheFilesModeAndItsLink) {
  const std::string link = home_ / "link";
  fs::create_symlink(keys_, link);
  fs::permissions(keys_, fs::perms(0640));
  EXPECT_THAT(shardclock({"rotate", "add", link}).out, HasSubstr("key 1 signs; also accepted: 2"));
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(fs::status(keys_).permissions(), fs::perms(0640));
  EXPECT_EQ(read_cluster_keys(keys_).size(), 2U);
}

// Pings without a pause until it is destroyed. One lost ping fails the test.
class Player {
 public:
  Player(const Address& server, const Session& session)
      : pings_(std::async(std::launch::async, [=, this] {
          UdpSocket socket(server);
          do socket.ping(session);
          while (!done_);
        })) {}
  ~Player() {
    done_ = true;
    EXPECT_NO_THROW(pings_.get());
  }

 private:
  std::atomic<bool> done_{false};
  std::future<void> pings_;
};

TEST_F(Keys, ARotationLosesNoPing) {
  Daemon daemon({"--key-file", keys_, "--require-token"});
  const auto step = [&](const char* name) {
    ASSERT_EQ(shardclock({"rotate", name, keys_}).status, 0);
    reload(daemon);
  };
  const Session old_session = session();
  std::optional<Player> player(std::in_place, daemon.address(), old_session);
  step("add");
  EXPECT_EQ(session().key_id, 1);
  step("promote");
  ASSERT_EQ(session().key_id, 2);
  player.emplace(daemon.address(), session());
  step("retire");
  player.reset();
  EXPECT_EQ(daemon.stats().total.rejected(), 0U);
}

TEST_F(Keys, AReloadWithoutAKeyEndsItsSessions) {
  Daemon daemon({"--key-file", keys_});
  const Session old_session = session();
  EXPECT_EQ(verdict_on(daemon, native_request(1, old_session)), Verdict::answered);
  replace_key_file(keys_, {random_key(2)});
  reload(daemon);
  EXPECT_EQ(verdict_on(daemon, native_request(1, old_session)), Verdict::unknown_key);
}

TEST_F(Keys, ALoginServerMintsSessionsFromTheTokenKeyAlone) {
  Daemon daemon({"--key-file", keys_, "--require-token"});
  const session_minter minter(shardclock({"token", "--key-file", keys_, "--token-key"}).out);
  const std::string text = minter.mint(42, shard_time(std::chrono::hours(24)));
  EXPECT_EQ(text, format_session(session({"--id", "42", "--expires", "1d"})));

  Session minted = parse_session(text).value();
  EXPECT_EQ(verdict_on(daemon, native_request(1, minted)), Verdict::answered);
  EXPECT_EQ(verdict_on(daemon, native_request(1)), Verdict::token_required);
  EXPECT_EQ(verdict_on(daemon, ntp_request(1)), Verdict::token_required);
  const Session expired = parse_session(minter.mint(42, shard_time(duration(1)))).value();
  EXPECT_EQ(verdict_on(daemon, native_request(1, expired)), Verdict::expired);
  minted.signer = Signer::member;
  EXPECT_EQ(verdict_on(daemon, native_request(1, minted)), Verdict::bad_mac);
}

TEST(Minting, RefusesAClusterKeyAndAnExpiryCountedFromNoTime) {
  char text[SHARDCLOCK_SESSION_SIZE] = "old";
  for (const char* key : {kLine.c_str(), "", static_cast<const char*>(nullptr)}) {
    EXPECT_EQ(shardclock_session_mint(key, 1, kDay, text), -1);
    EXPECT_EQ(errno, EINVAL);
    EXPECT_STREQ(text, "");
  }
  EXPECT_EQ(shardclock_session_mint(("token-key:7:" + kDigits).c_str(), 1, SHARDCLOCK_NO_TIME + kDay, text), -1);
  EXPECT_EQ(errno, ERANGE);
  EXPECT_THROW(session_minter{kLine}, std::system_error);
}

TEST_F(Keys, ATokensLifetimeCountsFromTheShardTime) {
  const Daemon daemon;
  const ShardTime before = daemon.now().time,
                  expiry = session({"--lifetime", "2h", "--run-dir", daemon.run_dir()}).expiry;
  EXPECT_GE(expiry, before + 2 * kHour);
  EXPECT_LE(expiry, daemon.now().time + 2 * kHour);
  EXPECT_THAT(shardclock({"token", "--key-file", keys_, "--run-dir", home_ / "none"}).err, HasSubstr("--expires"));
}

TEST_F(Keys, NoKeyReachesTheLogTheReportsOrTheDaemonsFiles) {
  const Session player = session();
  const ServerKey derived = read_key_file(keys_).keys[0];
  const SipKey secrets[] = {read_cluster_keys(keys_)[0].key, derived.token, derived.member, player.key};
  Daemon daemon({"--key-file", keys_});
  UdpSocket(daemon.address()).ping(player);
  reload(daemon);
  std::string seen = shardclock(Words{"doctor", "--key-file", keys_} + daemon.directories()).out +
                     shardclock({"stats", "--json", "--run-dir", daemon.run_dir()}).out +
                     shardclock({"serve", "--config", keys_, "--check"}).err;
  write_file(keys_, read_file(keys_) + read_file(keys_));
  reload(daemon);
  seen += daemon.process().stop().err;
  for (const std::string& directory : {daemon.run_dir(), daemon.state_dir()}) {
    for (const fs::directory_entry& file : fs::directory_iterator(directory)) seen += read_file(file);
  }
  for (const SipKey& secret : secrets) {
    for (const uint64_t word : {secret.low, secret.high}) {
      for (const std::string& form : {fmt::format("{:x}", word), fmt::to_string(word),
                                      std::string(reinterpret_cast<const char*>(&word), sizeof word)}) {
        EXPECT_EQ(occurrences(seen, form), 0U);
      }
    }
  }
}

}  // namespace
}  // namespace shardclock::test
