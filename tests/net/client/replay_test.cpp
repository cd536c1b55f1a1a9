#include "engine/sync/replay/replay.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

#include "tests/support/process.h"

namespace shardclock::test {
namespace {

using testing::HasSubstr;

constexpr const char* kHeader = "t1,t2,t3,t4\n";
constexpr const char* kFirst = "1000000000,1050000000,1060000000,1120000000\n";
constexpr const char* kSecondRow = "2000000000,2020000000,2020000000,2030000000\n";
constexpr const char* kThird = "3000000000,3020000000,3020000000,3120000000\n";

std::string clean_log() { return std::string(kHeader) + kFirst + kSecondRow + kThird; }

// The rows shown, or the fault.
std::string play(const std::string& log) {
  std::istringstream input(log);
  std::string rows;
  try {
    sync::replay(input, {}, [&](HostTime local, const sync::Shown& shown) {
      rows += fmt::format("{},{},{},{}\n", local.ns, shown.time.ns, shown.earliest.ns, shown.latest.ns);
    });
  } catch (const std::invalid_argument& fault) {
    return fault.what();
  }
  return rows;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

TEST(Replay, PrintsARowForEachStepFromTheFirstReplyToTheLast) {
  const TempDir dir;
  write_file(dir / "log.csv", clean_log());
  const Outcome outcome = shardclock({"replay", dir / "log.csv", "--every", "1s", "--filter", "lowest-rtt"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, testing::MatchesRegex("local_ns,shard_ns,earliest_ns,latest_ns\n"
                                                 "1120000000,1115000000,1059999000,11700250[0-9]{2}\n"
                                                 "2120000000,[0-9,]*\n3120000000,3125000000,[0-9,]*\n"));
}

TEST(Replay, UsesNoReplyBeforeItArrives) {
  EXPECT_THAT(play(clean_log()), testing::StartsWith(play(std::string(kHeader) + kFirst + kSecondRow)));
}

TEST(Replay, ReadsALogHoweverItWasSaved) {
  const std::string log = clean_log();
  std::string utf16 = "\xff\xfe";
  for (const char c : replaced(replaced(log, ",", "\t"), "\n", "\r\n")) utf16 += {c, '\0'};
  for (const std::string& saved : {
           "\xef\xbb\xbf" + replaced(log, "\n", "\r\n"),
           replaced(log, "\n", "\r"),
           replaced(log, ",", " ; "),
           replaced(log, ",", "   "),
           utf16,
           replaced(log, "t", "T"),
           replaced(log, "t1,t2", "t1_ns,t2 (ns)"),
           "Pings from Anna's 5\" phone, t1 to t4\n\n" + replaced(log, "\n", "\n,,,\n\n"),
           replaced(log, "\n", ",\"a \"\"note\"\",\nin two lines\"\n"),
           replaced(log, "1050000000", "\"1,050,000,000\""),
           replaced(log, "1050000000", "1050000000.00"),
           replaced(log, "1050000000", "1.050000000E+09"),
           log.substr(0, log.size() - 1),
           std::string(kHeader) + kThird + kSecondRow + kHeader + kFirst,
           std::string(
               "t4,id,t2,t3,t1\n1120000000,a,1050000000,1060000000,1000000000\n"
               "2030000000,b,2020000000,2020000000,2000000000\n3120000000,c,3020000000,3020000000,3000000000\n"),
       }) {
    EXPECT_EQ(play(saved), play(log)) << saved;
  }
}

TEST(Replay, NamesTheLineAndTheCauseOfAFault) {
  const std::string log = clean_log();
  EXPECT_THAT(play(replaced(log, "2030000000", "1.7E+18")),
              HasSubstr("line 3: t4 is '1.7E+18', which has lost its digits"));
  EXPECT_THAT(play(replaced(log, "2030000000", "2.030")), HasSubstr("line 3: t4 is '2.030', not a whole number"));
  EXPECT_THAT(play(replaced(log, "2030000000", "99999999999999999999")), HasSubstr("line 3: t4 is '9"));
  EXPECT_THAT(play(replaced(log, "2030000000", "2,030,000,000")), HasSubstr("line 3: it has 7 cells"));
  EXPECT_THAT(play(replaced(log, ",2030000000", "")), HasSubstr("line 3: t4 is missing"));
  EXPECT_THAT(play(replaced(log, "2030000000", "\"2030000000")), HasSubstr("line 3: a quote is not closed"));
  EXPECT_THAT(play(replaced(log, "3120000000", "312000000000000000")), HasSubstr("line 4: t4 is over 10000000 steps"));
  EXPECT_THAT(play(log + std::string(70'000, '1')), HasSubstr("line 5: it is longer than"));
  EXPECT_THAT(play("t1,t2,t3,t4,T2\n"), HasSubstr("line 1: two columns are named t2"));
  EXPECT_THAT(play(kFirst), HasSubstr("no header"));
  EXPECT_THAT(play(kHeader), HasSubstr("no usable exchange"));
}

TEST(Replay, RefusesALongLogThatIsSortedBackwards) {
  std::string log = kHeader;
  for (Nanos sent = 5000 * kSecond; sent > 0; sent -= kSecond) log += fmt::format("{0},{0},{0},{0}\n", sent);
  EXPECT_THAT(play(log), HasSubstr("sort the log by t4"));
}

TEST(Replay, BadRowsChangeNothingAndAreReported) {
  const TempDir dir;
  write_file(dir / "log.csv", clean_log() + kSecondRow + "1500000000,9000000000,9000000000,2500000000\n" +
                                  "2600000000,9000000000,8000000000,2700000000\n" +
                                  "-9223372036854775808,0,0,9223372036854775807\n");
  const Outcome outcome = shardclock({"replay", dir / "log.csv"});
  EXPECT_EQ(outcome.out, "local_ns,shard_ns,earliest_ns,latest_ns\n" + play(clean_log()));
  EXPECT_THAT(outcome.err, HasSubstr("1 row as duplicate"));
  EXPECT_THAT(outcome.err, HasSubstr("1 row as reordered, from line 6"));
  EXPECT_THAT(outcome.err, HasSubstr("2 rows as impossible, from line 7"));
}

TEST(Replay, FailsWithOneLineForAFileItCannotRead) {
  const TempDir dir;
  EXPECT_THAT(shardclock({"replay", dir / "none.csv"}).err, HasSubstr("none.csv: No such file"));
  EXPECT_THAT(shardclock({"replay", dir.path()}).err, HasSubstr("Is a directory"));
  EXPECT_EQ(shardclock({"replay", dir / "none.csv"}).status, 1);
  EXPECT_THAT(shardclock({"replay", "-", "--filter", "best"}).err, HasSubstr("envelope, lowest-rtt, median"));
  EXPECT_EQ(shardclock({"replay", "-", "--every", "0s"}).status, 2);
}

}  // namespace
}  // namespace shardclock::test
