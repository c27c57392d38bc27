#pragma once

#include <cstdint>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace psammos {

/// What psammos throws. The message names the argument, or the file and line.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... message) {
  throw Error(concat(message...));
}

/// Throws unless `condition` holds, in release builds too.
template <class... Parts>
void require(bool condition, const Parts&... message) {
  if (!condition) fail(message...);
}

/// Throws unless an argument has at least the `needed` elements.
template <class... Name>
void require_size(std::size_t size, std::int64_t needed, const Name&... name) {
  require(std::int64_t(size) >= needed, name..., " has ", size, " elements but needs ", needed);
}

}  // namespace psammos
