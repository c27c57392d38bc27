#include "support/temporary_folder.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <psammos/core/error.hpp>

namespace psammos::drivers {

namespace fs = std::filesystem;

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

TemporaryFolder::TemporaryFolder() {
  std::string name = (fs::temp_directory_path() / "psammos-XXXXXX").string();
  require(mkdtemp(name.data()) != nullptr, "cannot make ", name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TemporaryFolder::write(const std::string& name, const std::string& contents) const {
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return path_ / name;
}

Outcome TemporaryFolder::run(const std::string& command) const {
  // NOLINTNEXTLINE(bugprone-command-processor): tests and the survey write commands as users do.
  const int status = std::system(concat("cd ", path_, " && PATH=", program_folder(),
                                        ":\"$PATH\" && (", command, ") >.output 2>&1")
                                     .c_str());
  return {WEXITSTATUS(status), concat(std::ifstream(path_ / ".output").rdbuf())};
}

}  // namespace psammos::drivers
