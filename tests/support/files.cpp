#include "support/files.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <fstream>
#include <psammos/core/error.hpp>

namespace psammos::test {

namespace fs = std::filesystem;

std::string contents_of(const fs::path& file) {
  const std::ifstream in(file, std::ios::binary);
  require(bool(in), "cannot read ", file);
  return concat(in.rdbuf());
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  require(text.contains(from), "the text has no '", from, "'");
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

fs::path setting(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == '\0') SKIP(variable << " is not set");
  return fs::absolute(value);
}

fs::path build_folder() { return drivers::program_folder().parent_path(); }

std::string on_ranks(int count, const char* launcher) {
  // Open MPI 4 and 5 must be told that it may run as root, and on fewer cores than ranks.
  return concat(
      "OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
      "OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe "
      "OMPI_MCA_mpi_yield_when_idle=1 timeout 600 ",
      setting(launcher), " -n ", count, ' ');
}

}  // namespace psammos::test
