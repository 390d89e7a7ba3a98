#include "engine/rollout.hpp"

#include <deque>

#include "support/fake_clock.hpp"
#include "support/values.hpp"

namespace davit::engine {
namespace {

/// The object `troubled` meets each of the faults in turn. `hasty` asks for quick rounds, so no back-off is sat out.
class Troubles final : public Controller {
 public:
  explicit Troubles(std::deque<Fault> faults)
      : Controller(Description{.subject = {kube::kConfigMap}}), faults_(std::move(faults)) {}

  [[nodiscard]] Result<std::unique_ptr<Pass>> observe(const kube::Objects& /*objects*/, const kube::Key& key,
                                                      const kube::ObjectPtr& /*object*/) const override {
    if (key.name == "hasty")
      return fixedPass(--rounds_ > 0 ? Plan{.waitingFor = "the other", .recheckAfter = 1ms} : Plan());
    if (faults_.empty()) return fixedPass({});
    const Fault fault = faults_.front();
    faults_.pop_front();
    return Error{fault, "trouble"};
  }

  [[nodiscard]] Plan report(const kube::Objects& /*objects*/, const kube::Object& /*object*/,
                            const Error& /*error*/) const override {
    return {};
  }

 private:
  mutable std::deque<Fault> faults_;
  mutable int rounds_ = 20;
};

bool settlesAfter(std::deque<Fault> faults) {
  const Troubles controller(std::move(faults));
  const test::FakeClock clock;
  World world(nullptr, clock);
  const std::vector<ObjectPlan> approved{{&controller, {"a", "troubled"}}, {&controller, {"a", "hasty"}}};
  return rollOut(approved, world, clock, {.timeout = 1h, .onWaiting = [](const ObjectPlan&) {}}).empty();
}

TEST(Rollout, SixFailuresInARowEndIt) {
  EXPECT_TRUE(settlesAfter(std::deque(5, Fault::Transient)));
  EXPECT_FALSE(settlesAfter(std::deque(6, Fault::Transient)));
}

TEST(Rollout, ExpectedWaitsUseUpNoTries) {
  std::deque faults(10, Fault::Pending);
  faults.push_back(Fault::Transient);
  EXPECT_TRUE(settlesAfter(faults));
}

}  // namespace
}  // namespace davit::engine
