#include "support/calls.h"

#include <cstdlib>
#include <numeric>
#include <stdexcept>

namespace matc_test {
namespace {

std::string take_text(char *text) {
  std::string copy = text ? text : "";
  std::free(text);
  return copy;
}

template <class T>
Values widen(Expr t) {
  const std::vector<T> raw = read<T>(t);
  return Values(raw.begin(), raw.end());
}

}  // namespace

mc_exec executor() {
  static const mc_exec chosen = std::getenv("MATC_EXECUTOR") ? mc_auto() : mc_host();
  return chosen;
}

Expr operate(const std::string &name, const Exprs &operands) {
  for (const shim_operator *row = shim_operators; row->name; row++) {
    if (name == row->name && row->arity == operands.items.size()) {
      return row->build(operands.items.data());
    }
  }
  throw std::invalid_argument("no macro mc_" + name + " takes that many operands");
}

Expr formula(const std::string &text, const std::string &names, const Exprs &operands) {
  return shim_formula_n(text.c_str(), names.c_str(), operands.items.data(), operands.items.size());
}

Expr counting(mc_dtype dtype, const List &shape) {
  const Expr t = blank(dtype, shape);
  std::vector<int64_t> numbers(static_cast<size_t>(count(t)));
  std::iota(numbers.begin(), numbers.end(), 0);
  mc_set_values_n(t, numbers.data(), numbers.size());
  return t;
}

std::string explain(Expr statement, mc_exec exec) {
  return take_text(shim_explain(exec, statement));
}

Complex get_complex(Expr e, const List &at) {
  const mc_c128 value = shim_get_complex(e, at);
  return {value.real, value.imag};
}

Values contents(Expr t) {
  switch (dtype_of(t)) {
    case MC_NO_DTYPE: return {};
    case MC_F32: return widen<float>(t);
    case MC_I32: return widen<int32_t>(t);
    case MC_I64: return widen<int64_t>(t);
    default: return read(t);
  }
}

std::string to_string(Expr e) { return take_text(shim_to_string(e)); }

}  // namespace matc_test
