#include "upf_sections.hpp"

#include <algorithm>

namespace psammos::planewave::detail {
namespace {

constexpr std::string_view blanks = " \t\n";
constexpr auto none = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  const auto first = text.find_first_not_of(blanks);
  return first == none ? text.substr(0, 0)
                       : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

/// Where `opening` stands with a tag's name ending after it.
std::size_t find_tag(std::string_view text, const std::string& opening, std::size_t from) {
  for (auto at = text.find(opening, from); at != none; at = text.find(opening, at + 1)) {
    if (text.substr(at + opening.size(), 1).find_first_of(" \t\n/>") == 0) return at;
  }
  return none;
}

/// The first '>' outside quotes.
std::size_t end_of_tag(std::string_view text, std::size_t from) {
  auto at = text.find_first_of("\"'>", from);
  while (at != none && text[at] != '>') {
    const auto closing = text.find(text[at], at + 1);
    at = closing == none ? none : text.find_first_of("\"'>", closing + 1);
  }
  return at;
}

/// Keeps the line ends, so that errors can count them.
void blank_between(std::string& text, std::string_view opening, std::string_view closing) {
  for (auto first = text.find(opening); first != none; first = text.find(opening, first)) {
    const auto last = text.find(closing, first);
    if (last == none) return;
    for (; first < last + closing.size(); ++first) text[first] = text[first] == '\n' ? '\n' : ' ';
  }
}

}  // namespace

std::string read_markup(const std::filesystem::path& file) {
  std::string text;
  for (TextReader reader(file); reader.next_line();) text.append(reader.line()) += '\n';
  blank_between(text, "<PP_INFO", "</PP_INFO>");
  blank_between(text, "<!--", "-->");
  return text;
}

std::vector<Section> Section::all(const std::string& name) const {
  std::vector<Section> found;
  for (auto at = find_tag(body_, '<' + name, 0); at != none; at = find_tag(body_, '<' + name, at)) {
    Section& section = found.emplace_back(file_, whole_);
    section.name_ = name;
    const auto first = at + 1 + name.size();
    section.attributes_ = section.body_ = body_.substr(first, 0);
    at = end_of_tag(body_, first);
    if (at == none) section.fail("its opening tag never ends");
    section.attributes_ = body_.substr(first, at - first);
    if (body_[at - 1] == '/') continue;
    const auto end = find_tag(body_, "</" + name, at);
    if (end == none) section.fail("it is never closed; the file may be cut short");
    section.body_ = body_.substr(at + 1, end - at - 1);
    at = end;
  }
  return found;
}

std::optional<Section> Section::find(const std::string& name) const {
  const std::vector<Section> found = all(name);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

Section Section::get(const std::string& name) const {
  const std::vector<Section> found = all(name);
  if (found.empty()) fail("the section ", name, " is missing");
  if (found.size() > 1) found[1].fail("it comes twice");
  return found.front();
}

std::optional<std::string_view> Section::attribute(std::string_view name) const {
  std::string_view rest = attributes_;
  for (auto open = rest.find_first_of("\"'"); open != none; open = rest.find_first_of("\"'")) {
    const auto close = rest.find(rest[open], open + 1);
    const auto words = split(rest.substr(0, open), " \t\n=");
    if (!words.empty() && equal_ignoring_case(words.back(), name))
      return trimmed(rest.substr(open + 1, close - open - 1));
    rest.remove_prefix(close + 1);
  }
  return std::nullopt;
}

std::string_view Section::text(std::string_view name) const {
  if (const auto value = attribute(name)) return *value;
  fail("the attribute ", name, " is missing");
}

double Section::real(std::string_view name) const {
  if (const auto value = parse_real(text(name))) return *value;
  fail_at(text(name), name, " must be a finite number, not '", text(name), "'");
}

int Section::integer(std::string_view name, int lowest, int highest) const {
  if (const auto value = parse_integer(text(name)); value && lowest <= *value && *value <= highest)
    return int(*value);
  fail_at(text(name), name, " must be a whole number from ", lowest, " to ", highest, ", not '",
          text(name), "'");
}

bool Section::flag(std::string_view name) const {
  if (const auto value = parse_logical(attribute(name).value_or("F"))) return *value;
  fail_at(text(name), name, " must be true or false, not '", text(name), "'");
}

std::vector<double> Section::numbers(std::size_t count) const {
  std::vector<double> values;
  for (const std::string_view word : split(body_, blanks)) {
    const auto value = parse_real(word);
    if (!value) fail_at(word, "'", word, "' is not a finite number");
    values.push_back(value.value_or(0));
  }
  if (values.size() != count) fail("it holds ", values.size(), " numbers, not ", count);
  return values;
}

TextReader Section::lines() const {
  return {title(), std::string(lines_before(body_), '\n').append(body_)};
}

std::size_t Section::lines_before(std::string_view part) const {
  return std::ranges::count(whole_.substr(0, part.data() - whole_.data()), '\n');
}

}  // namespace psammos::planewave::detail
