// Precompiled for the server's modules and the command.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/cmake/precompiled/standard.h"

// libfmt 9 has this function, but only later versions' headers say so. Every file that logs would compile it again.
#if FMT_VERSION / 10000 == 9 && !defined(__clang__)
extern template void fmt::detail::vformat_to(buffer<char>&, string_view, format_args, locale_ref);
#endif
