#include "controllers/hosted_cluster/iam_state.hpp"

#include "base/parallel.hpp"

namespace davit::hosted_cluster {
namespace {

Result<IamState::Account> observeAccount(const gcp::IamReader& reader, const gcp::Name& name) {
  IamState::Account account{.resource = TRY(reader.find(name))};
  if (account.resource) account.policy = TRY(reader.policy(name));
  return account;
}

}  // namespace

Result<IamState> observeIam(const gcp::IamReader& reader, const Spec& spec) {
  const gcp::Name project = gcp::Name::project(spec.project);
  const gcp::Name pool = project.pool(spec.identity.pool);
  // First and alone: a project that cannot be read costs one request, and its 404s are not taken for absence.
  IamState state;
  state.projectNumber = TRY(reader.projectNumber(project));

  std::vector<Task> tasks{into(state.projectPolicy, [&] { return reader.policy(project); }),
                          into(state.pool, [&] { return reader.find(pool); }),
                          into(state.provider, [&] { return reader.find(pool.provider(spec.identity.provider)); })};
  for (const std::string& email : spec.identity.emails) {
    if (state.accounts.contains(email)) continue;
    tasks.push_back(into(state.accounts[email], [&] { return observeAccount(reader, project.account(email)); }));
  }
  TRY(inParallel(tasks));
  return state;
}

}  // namespace davit::hosted_cluster
