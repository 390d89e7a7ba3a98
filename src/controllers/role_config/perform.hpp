#pragma once

#include "aws/iam.hpp"
#include "engine/plan.hpp"
#include "ocm/client.hpp"

namespace davit::role_config {

/// Carries out the steps of steps.hpp. Any thread may call.
class Performer {
 public:
  /// `ocm` may be an error, which then is that of the steps that need it.
  Performer(const aws::Session& session, Result<ocm::Client> ocm, const Clock& clock)
      : reader_(session), writer_(session), ocm_(std::move(ocm)), clock_(clock) {}

  [[nodiscard]] Result<Json> perform(const engine::Step& step) const;

 private:
  Result<> write(const engine::Step& step) const;
  Result<> remove(const engine::Step& step) const;

  Result<> makeRole(const engine::Step& step) const;
  Result<> changeRole(const engine::Step& step) const;
  Result<> changeAttachments(const engine::Step& step) const;
  Result<> removeRole(const engine::Step& step) const;

  Result<> makePolicy(const engine::Step& step) const;
  Result<> changePolicy(const engine::Step& step) const;
  Result<> removePolicyIfUnused(const std::string& arn) const;

  Result<> makeProvider(const engine::Step& step) const;
  Result<> changeProvider(const engine::Step& step) const;

  Result<> changeTags(aws::IamWriter::Entity entity, const std::string& id, const engine::Step& step) const;

  aws::IamReader reader_;
  aws::IamWriter writer_;
  Result<ocm::Client> ocm_;
  const Clock& clock_;
};

}  // namespace davit::role_config
