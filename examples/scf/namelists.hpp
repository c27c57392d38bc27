// The Fortran namelists of a pw.x input.
#pragma once

#include <map>
#include <psammos/core/text.hpp>
#include <set>

namespace psammos::scf {

/// Keys are in lower case, with their namelist and any index: "system/celldm(1)". Reading a key
/// takes it, so that those which nothing read can be found.
class Namelists {
 public:
  struct Entry {
    std::string value;
    /// File and line.
    std::string place;
  };

  explicit Namelists(std::string file) : file_(std::move(file)) {}

  /// Reads from the current line, which starts with '&', to the closing slash.
  void read(TextReader& text);

  bool empty() const { return names_.empty(); }
  bool has_list(const std::string& name) const;
  bool has(const std::string& key) const { return entries_.contains(key); }

  std::optional<std::string> text(const std::string& key);
  std::optional<double> real(const std::string& key, double lowest, double highest);
  std::optional<int> integer(const std::string& key, int lowest, int highest);
  std::optional<bool> logical(const std::string& key);

  /// Takes every key that starts like this.
  void take_all(const std::string& prefix);
  std::vector<std::string> untaken() const;

  /// Throws an error that starts with the key's place and value, or says that it is missing.
  [[noreturn]] void fail(const std::string& key, const std::string& message) const;

 private:
  void assign(const TextReader& text, std::string& key, int position, const std::string& value);

  std::string file_;
  std::vector<std::string> names_;
  std::map<std::string, Entry> entries_;
  std::set<std::string> taken_;
};

}  // namespace psammos::scf
