// For the tests and the benchmark, which run the drivers on files of their own.
#pragma once

#include <filesystem>
#include <string>

namespace psammos::drivers {

/// Where the running program lies.
std::filesystem::path program_folder();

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

  /// Runs a shell command here, with the programs beside this one first on the path.
  Outcome run(const std::string& command) const;

 private:
  std::filesystem::path path_;
};

}  // namespace psammos::drivers
