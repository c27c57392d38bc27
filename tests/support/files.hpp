#pragma once

#include <filesystem>
#include <string>

#include "support/temporary_folder.hpp"

namespace psammos::test {

using drivers::Outcome;
using drivers::TemporaryFolder;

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

}  // namespace psammos::test
