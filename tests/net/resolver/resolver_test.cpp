#include <gmock/gmock.h>

#include "tests/net/resolver/fake_dns.h"
#include "tests/support/process.h"

namespace shardclock::test {
namespace {

using testing::ElementsAre;
using testing::Key;

class Names : public testing::Test {
 protected:
  std::string address_of(const std::string& name) const {
    const std::optional<Address> address = resolver.find(name);
    return address ? address->text() : "";
  }
  bool becomes(const std::string& name, const std::string& address) const {
    return eventually([&] { return address_of(name) == address; });
  }
  bool is_looked_up_again(const std::string& host) const {
    const int before = dns.lookups_of(host);
    return eventually([&] { return dns.lookups_of(host) > before + 1; });
  }

  FakeDns dns;
  Resolver resolver{dns, kMillisecond};
};

TEST_F(Names, ANumericAddressIsKnownAtOnceAndAMalformedOneFailsAtOnce) {
  resolver.want({"127.0.0.2", "[::1]:9", "1.2.3.4.5", "a:port"}, 7);
  EXPECT_EQ(address_of("127.0.0.2"), "127.0.0.2:7");
  EXPECT_EQ(address_of("[::1]:9"), "[::1]:9");
  EXPECT_THAT(resolver.failures(), ElementsAre(Key("1.2.3.4.5"), Key("a:port")));
  resolver.want({}, 7);
  EXPECT_EQ(address_of("127.0.0.2"), "");
  EXPECT_TRUE(resolver.failures().empty());
}

TEST_F(Names, ANameFollowsDnsAndKeepsItsLastAddressWhileItFails) {
  dns.answer("a", {"127.0.0.2"});
  resolver.want({"a:9"}, 7);
  EXPECT_TRUE(becomes("a:9", "127.0.0.2:9"));
  dns.answer("a", {});
  EXPECT_TRUE(eventually([&] { return resolver.failures().contains("a:9"); }));
  EXPECT_EQ(address_of("a:9"), "127.0.0.2:9");
  dns.answer("a", {"127.0.0.3"});
  EXPECT_TRUE(becomes("a:9", "127.0.0.3:9"));
  EXPECT_TRUE(resolver.failures().empty());
}

TEST_F(Names, TheChoiceIsIpv4AndStandsWhenAnswersRotate) {
  dns.answer("a", {"::1", "127.0.0.2", "127.0.0.3"});
  resolver.want({"a"}, 7);
  ASSERT_TRUE(becomes("a", "127.0.0.2:7"));
  dns.answer("a", {"127.0.0.3", "::1", "127.0.0.2"});
  ASSERT_TRUE(is_looked_up_again("a"));
  EXPECT_EQ(address_of("a"), "127.0.0.2:7");
  EXPECT_EQ(resolver.find_all("a").size(), 3U);
}

// The lookup never returns, so a call or a destructor that waited for it would hang the test.
TEST_F(Names, ASilentNameDelaysNothingAndHasOneLookupHoweverOftenItIsWanted) {
  dns.silence("silent");
  dns.answer("z", {"127.0.0.2"});
  resolver.want({"silent"}, 7);
  ASSERT_TRUE(eventually([&] { return dns.lookups_of("silent") == 1; }));
  for (int i = 0; i < 100; ++i) {
    resolver.want({}, 7);
    resolver.want({"silent", "z"}, 7);
  }
  EXPECT_TRUE(becomes("z", "127.0.0.2:7"));
  EXPECT_TRUE(is_looked_up_again("z"));
  EXPECT_EQ(address_of("silent"), "");
  EXPECT_EQ(dns.lookups_of("silent"), 1);
}

TEST(SystemResolver, KnowsLocalhost) {
  Resolver resolver;
  resolver.want({"localhost"}, 7);
  ASSERT_TRUE(eventually([&] { return resolver.find("localhost").has_value(); }));
  EXPECT_EQ(resolver.find_all("localhost").front().text(), "127.0.0.1:7");
}

}  // namespace
}  // namespace shardclock::test
