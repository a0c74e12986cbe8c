#include "ptx.h"

#include <algorithm>

namespace simulator {
namespace {

constexpr size_t none = std::string::npos;

size_t closing_parenthesis(const std::string &text, size_t opening) {
  int depth = 0;
  for (size_t at = opening; at < text.size(); ++at) {
    depth += (text[at] == '(') - (text[at] == ')');
    if (depth == 0) return at;
  }
  return none;
}

// `inside` is what lies between a statement's parentheses. Empty if that is of another form.
std::string call_of_twin(const std::string &inside) {
  const size_t template_end = inside.find('"', 1);
  if (template_end == none) return "";
  const std::string instruction = inside.substr(1, template_end - 1);
  std::string name = instruction.substr(0, instruction.find(' '));

  std::string in_order = name, arguments;
  int count = 0;
  for (size_t at = template_end; (at = inside.find('(', at)) != none; ++count) {
    const size_t end = closing_parenthesis(inside, at) + 1;
    in_order += (count == 0 ? " %" : ", %") + std::to_string(count);
    arguments += (count == 0 ? "" : ", ") + inside.substr(at, end - at);
    at = end;
  }
  if (instruction != in_order + ";") return "";
  std::replace(name.begin(), name.end(), '.', '_');
  std::replace(arguments.begin(), arguments.end(), '\n', ' ');
  const auto lines = static_cast<size_t>(std::count(inside.begin(), inside.end(), '\n'));
  return "matc_simulator::ptx::" + name + "(" + arguments + ")" + std::string(lines, '\n');
}

}  // namespace

std::string rewrite_inline_ptx(std::string text) {
  const std::string start = "asm(\"";
  for (size_t at = text.find(start); at != none; at = text.find(start, at + 1)) {
    const size_t opening = text.find('(', at), closing = closing_parenthesis(text, opening);
    if (closing == none) break;
    const std::string call = call_of_twin(text.substr(opening + 1, closing - opening - 1));
    if (!call.empty()) text.replace(at, closing + 1 - at, call);
  }
  return text;
}

}  // namespace simulator
