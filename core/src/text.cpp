#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <fstream>
#include <psammos/core/text.hpp>
#include <system_error>

namespace psammos {
namespace {

template <class Number>
std::optional<Number> parse(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const char* end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data(), end, value);
  if (status != std::errc() || stop != end) return std::nullopt;
  return value;
}

char lower_letter(char c) { return 'A' <= c && c <= 'Z' ? char(c - 'A' + 'a') : c; }

void append_fields(std::string_view text, std::string_view separators,
                   std::vector<std::string_view>& fields) {
  for (auto begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, begin);
    fields.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
}

std::string read_whole(const std::filesystem::path& file) {
  require(!std::filesystem::is_directory(file), "cannot read ", file.string(), ": it is a folder");
  const std::ifstream in(file, std::ios::binary);
  if (!in) fail("cannot read ", file.string(), ": ", std::generic_category().message(errno));
  std::ostringstream text;
  text << in.rdbuf();
  return text.str();
}

}  // namespace

std::optional<double> parse_real(std::string_view text) {
  std::string respelled;
  if (const auto mark = text.find_first_of("dD"); mark != std::string_view::npos) {
    respelled = text;
    respelled[mark] = 'e';
    text = respelled;
  } else if (const auto sign = text.find_first_of("+-", 1); sign != std::string_view::npos &&
                                                            sign + 4 == text.size() &&
                                                            lower_letter(text[sign - 1]) != 'e') {
    // Fortran drops the letter to make room for an exponent of three digits.
    respelled = concat(text.substr(0, sign), 'e', text.substr(sign));
    text = respelled;
  }
  const auto value = parse<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse<std::int64_t>(text);
}

std::optional<bool> parse_logical(std::string_view text) {
  const auto words = split(text, " .");
  const std::string word = words.size() == 1 ? lower_case(words[0]) : "";
  if (word == "t" || word == "true") return true;
  if (word == "f" || word == "false") return false;
  return std::nullopt;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = lower_letter(c);
  return lower;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lower_letter(x) == lower_letter(y); });
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> fields;
  append_fields(text, separators, fields);
  return fields;
}

TextReader::TextReader(const std::filesystem::path& file)
    : TextReader(file.string(), read_whole(file)) {}

TextReader::TextReader(std::string name, std::string text)
    : name_(std::move(name)), text_(std::move(text)) {
  require(text_.find('\0') == std::string::npos, name_,
          " is binary or UTF-16; save it as ASCII or UTF-8 text");
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text_.starts_with(byte_order_mark)) position_ = byte_order_mark.size();
}

bool TextReader::next_line() {
  fields_.clear();
  line_ = {};
  if (position_ == text_.size()) return false;
  const std::string_view rest = std::string_view(text_).substr(position_);
  line_ = rest.substr(0, rest.find_first_of("\r\n"));
  const std::size_t line_end = rest.substr(line_.size()).starts_with("\r\n") ? 2 : 1;
  position_ = std::min(position_ + line_.size() + line_end, text_.size());
  ++line_number_;
  append_fields(line_, " \t", fields_);
  return true;
}

bool TextReader::next_record(std::string_view comment_marks) {
  while (next_line()) {
    if (const auto mark = line_.find_first_of(comment_marks); mark != std::string_view::npos) {
      line_ = line_.substr(0, mark);
      fields_ = split(line_);
    }
    if (!fields_.empty()) return true;
  }
  return false;
}

void TextReader::expect_record(std::string_view what, std::string_view comment_marks) {
  if (!next_record(comment_marks)) fail("the file ends before ", what);
}

std::string_view TextReader::field(std::size_t index, std::string_view what) const {
  if (index >= fields_.size()) fail("the line ends before ", what);
  return fields_[index];
}

double TextReader::real(std::size_t index, std::string_view what) const {
  const auto value = parse_real(field(index, what));
  if (!value) fail(what, " must be a finite number, not '", fields_[index], "'");
  return *value;
}

int TextReader::integer(std::size_t index, std::string_view what, int lowest, int highest) const {
  const auto value = parse_integer(field(index, what));
  if (!value || *value < lowest || *value > highest) {
    fail(what, " must be a whole number from ", lowest, " to ", highest, ", not '", fields_[index],
         "'");
  }
  return int(*value);
}

}  // namespace psammos
