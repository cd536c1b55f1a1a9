// The options of `serve`: one table, behind both its flags and its configuration file.
#pragma once

#include <map>
#include <span>

#include "engine/keys/key_file.h"
#include "net/server/settings.h"
#include "tools/shardclock/command.h"

namespace shardclock {

struct ServeSettings : Settings {
  Path key_file;
  ClusterKeys keys;  // From that file. The policy's are derived from them.
};

struct ServeOption {
  // What the file may hold for it. Every value reaches `set` as the text that a flag would give.
  enum class Type : uint8_t {
    text,
    path,     // Relative to the file's own directory.
    number,   // An integer, or text such as "off".
    numbers,  // The same, or an array of them.
    list,     // Text, or an array of texts. The flag may be repeated.
    toggle,
  };

  const char* name;
  Type type;
  const char* placeholder;
  const char* help;
  // Throws std::invalid_argument for a bad value.
  void (*set)(ServeSettings&, const std::string&);
  bool reloadable = false;
};

std::span<const ServeOption> serve_options();

// The values that were given, by option name. Each has passed its option's `set`.
using Choices = std::map<std::string, std::vector<std::string>>;

// Checks the options against each other, and reads the key file.
ServeSettings settings_from(const Choices& choices);
// The options that differ, of those that a reload cannot change.
std::vector<std::string> needing_restart(const Choices& running, const Choices& wanted);

// The flags of `serve`, --config among them.
class ServeFlags {
 public:
  // All of them, or those that are named.
  void declare(Arguments& arguments, std::initializer_list<std::string_view> only = {});
  // The file as it is now, with the flags on top. A flag replaces all of the file's values for its option.
  Choices choices() const;

 private:
  Path config_;
  Choices values_;
  std::map<std::string, bool> toggles_;
};

}  // namespace shardclock
