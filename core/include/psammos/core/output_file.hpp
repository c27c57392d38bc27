#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <vector>

namespace psammos {

/// Writes a file whole or not at all: an earlier file of that name stays until `write` has
/// finished. Throws if the file cannot be written.
void write_file(const std::filesystem::path& file, const std::function<void(std::ostream&)>& write);

/// Finds before the work what would stop its results from being saved, or cost an input. An empty
/// name passes.
void check_output(const std::filesystem::path& file,
                  const std::vector<std::filesystem::path>& inputs);

}  // namespace psammos
