#include "engine/keys/operator_file.h"

#include <fcntl.h>

namespace shardclock {

std::string read_operator_file(const Path& path, const std::string& role) {
  const std::string subject = "the " + role + " " + path.string();
  // Opening a named pipe would wait for a writer, perhaps for ever, with the daemon's signals blocked.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file || fcntl(file.get(), F_SETFL, 0) != 0) throw_errno(errno, "cannot read " + subject);
  std::string text(kMaxOperatorFileSize + 1, '\0');
  size_t size = 0;
  for (ssize_t got = 1; got > 0 && size < text.size(); size += got) {
    got = read(file.get(), text.data() + size, text.size() - size);
    if (got < 0) throw_errno(errno, "cannot read " + subject);
  }
  if (size > kMaxOperatorFileSize) throw std::runtime_error(subject + " is larger than 64 KiB");
  text.resize(size);
  if (text.find('\0') != text.npos) {
    throw std::runtime_error(subject + " holds zero bytes, as UTF-16 does; save it as UTF-8 text");
  }
  return text;
}

}  // namespace shardclock
