#pragma once

#include <optional>

#include "aws/session.hpp"

namespace davit::aws {

inline constexpr Service kCloudFormation{"cloudformation", "2010-05-15"};

struct Stack {
  std::string id;
  std::string status;  ///< Such as CREATE_IN_PROGRESS.
  std::string statusReason;
  std::optional<TimePoint> changed;  ///< When it was last created, updated or asked to go.
  StringMap parameters;
  Strings capabilities;
  StringMap tags;
};

struct StackResource {
  std::string type;
  std::string logicalId;
  std::string physicalId;
  std::string status;
  std::string reason;
};

// These change nothing.

Result<std::optional<Stack>> findStack(const Session& session, const std::string& name);
/// Sorted by logical id.
Result<std::vector<StackResource>> stackResources(const Session& session, const Stack& stack);
/// Why its creation failed, from its events: a rollback wipes the reason from the resources.
Result<std::string> creationFailure(const Session& session, const Stack& stack);

// These write, and return before CloudFormation has finished.

/// Returns the stack's id. Fails as Stale if the name is taken, perhaps by its own first try.
Result<std::string> createStack(const Session& session, const std::string& name, const Json& definition,
                                const StringMap& parameters, const StringMap& tags);
/// Replaces the tags of the stack, which passes them on to its resources, and changes nothing else.
Result<> retagStack(const Session& session, const Stack& stack, const StringMap& tags);
Result<> deleteStack(const Session& session, const std::string& id);

}  // namespace davit::aws
