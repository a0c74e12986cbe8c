// A plan that is freed when it goes out of scope.
#ifndef MATC_TESTS_PLANS_H
#define MATC_TESTS_PLANS_H

#include <cstdlib>

#include "support/harness.h"

namespace matc_test {

inline Expr placeholder(mc_dtype dtype, const List &shape, mc_opt option = MC_ALIGN(16)) {
  return temp(mc_placeholder(dtype, shape, option));
}

class Plan {
 public:
  Plan(mc_exec exec, Expr statement, const std::vector<mc_opt> &options = {})
      : plan_((mc_plan_create)(exec, statement, options.data(), options.size())) {}
  Plan(const Plan &) = delete;
  Plan &operator=(const Plan &) = delete;
  ~Plan() { release(); }
  operator mc_plan *() const { return plan_; }

  void release() {
    mc_plan_free(plan_);
    plan_ = nullptr;
  }

  std::string explain() const {
    char *text = mc_plan_explain(plan_);
    std::string copy = text ? text : "";
    std::free(text);
    return copy;
  }

 private:
  mc_plan *plan_;
};

}  // namespace matc_test

#endif
