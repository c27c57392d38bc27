#pragma once

#include <filesystem>
#include <string>

namespace psammos::test {

std::string contents_of(const std::filesystem::path& file);

/// `text` with every `from` turned into `to`. Throws if there is none.
std::string replaced(std::string text, std::string_view from, std::string_view to);

/// The path in an environment variable. Skips the test if that is not set.
std::filesystem::path setting(const char* variable);

/// Where this build keeps bin and lib.
std::filesystem::path build_folder();

/// The start of a shell command that runs on this many ranks, of one thread each. Skips the test if
/// PSAMMOS_MPIEXEC, or the other variable that is named, is not set.
std::string on_ranks(int count, const char* launcher = "PSAMMOS_MPIEXEC");

struct Outcome {
  int status;
  /// Standard output and standard error together.
  std::string output;
};

/// A new folder that is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  std::filesystem::path write(const std::string& name, const std::string& contents) const;

  /// Runs a shell command here, with this build's programs first on the path.
  Outcome run(const std::string& command) const;

 private:
  std::filesystem::path path_;
};

}  // namespace psammos::test
