#include <fmt/format.h>

#include "tools/shardclock/doctor_checks.h"
#include "tools/shardclock/word_wrap.h"

namespace shardclock {
namespace {

using Grade = Finding::Grade;

void print(const char* name, const Finding& finding) {
  constexpr const char* kGrades[] = {"ok", "note", "warn", "FAIL"};
  constexpr size_t kIndent = 22, kWidth = 80 - kIndent;
  std::string label = fmt::format("{:<6}{}", kGrades[static_cast<size_t>(finding.grade)], name);
  for (const std::string& text : {finding.detail, finding.remedy.empty() ? "" : "-> " + finding.remedy}) {
    for (const std::string& line : word_wrap(text, kWidth)) {
      fmt::print("{:<{}}{}\n", std::exchange(label, ""), kIndent, line);
    }
  }
}

class Doctor final : public Command {
 public:
  void declare(Arguments& arguments) override {
    flags_.declare(arguments);
    arguments.footer(
        "Run it as the daemon's user, with the options of `serve`. It changes nothing.\n"
        "It fails if it finds something that would stop `serve`; a warning does not fail it.");
  }

  int run() override {
    ServeSettings settings;
    report("configuration", [&] {
      settings = settings_from(flags_.choices());
      return Finding{Grade::ok, "valid"};
    });
    // Without the settings, the other checks would be about some other server.
    if (failures_ > 0) return 1;
    for (const Check& check : doctor_checks()) report(check.name, [&] { return check.run(settings); });
    fmt::print("\n{} failed, {} to improve.\n", failures_, warnings_);
    return failures_ > 0 ? 1 : 0;
  }

 private:
  void report(const char* name, const std::function<Finding()>& check) {
    Finding finding;
    try {
      finding = check();
    } catch (const std::exception& error) {
      finding = {Grade::failure, error.what()};
    }
    failures_ += finding.grade == Grade::failure ? 1 : 0;
    warnings_ += finding.grade == Grade::warning ? 1 : 0;
    print(name, finding);
  }

  ServeFlags flags_;
  int failures_ = 0;
  int warnings_ = 0;
};

const bool kRegistered = register_command<Doctor>("doctor", "Check this host for `serve`, and say what to change");

}  // namespace
}  // namespace shardclock
