#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

namespace psammos {

/// Writes a file whole or not at all: an earlier file of that name stays until `write` has
/// finished. Throws if the file cannot be written.
void write_file(const std::filesystem::path& file, const std::function<void(std::ostream&)>& write);

}  // namespace psammos
