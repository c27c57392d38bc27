#include <cerrno>
#include <fstream>
#include <psammos/core/error.hpp>
#include <psammos/core/output_file.hpp>
#include <random>

namespace psammos {

namespace fs = std::filesystem;

void write_file(const fs::path& file, const std::function<void(std::ostream&)>& write) {
  const auto write_to = [&](const fs::path& path) {
    std::ofstream out(path, std::ios::binary);
    out.imbue(std::locale::classic());
    if (out) write(out);
    if (out) out.close();
    if (!out) fail("cannot write ", file.string(), ": ", std::generic_category().message(errno));
  };
  // A pipe or a device, such as /dev/stdout, must not be replaced.
  if (fs::exists(file) && !fs::is_regular_file(file)) return write_to(file);

  const fs::path target = fs::weakly_canonical(file);
  const fs::path draft = concat(target.string(), '.', std::random_device()(), ".part");
  try {
    write_to(draft);
    if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions());
    fs::rename(draft, target);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

void check_output(const fs::path& file, const std::vector<fs::path>& inputs) {
  if (file.empty()) return;
  require(is_directory(absolute(file).parent_path()) && !is_directory(file), "cannot write ",
          file.string(), ": it is a folder, or its folder does not exist");
  std::error_code missing;
  for (const auto& input : inputs)
    require(!equivalent(file, input, missing), file.string(), " is also an input");
}

}  // namespace psammos
