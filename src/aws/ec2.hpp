#pragma once

#include "aws/session.hpp"

/// The few things that davit asks of EC2, in the session's region. None of them writes.
namespace davit::aws {

inline constexpr Service kEc2{"ec2", "2016-11-15"};

/// For each name, the values of which one must match.
using Filters = std::map<std::string, Strings>;

struct Instance {
  std::string id;
  std::string zone;
  StringMap tags;
};

Result<std::vector<Instance>> describeInstances(const Session& session, const Filters& filters);

/// The zone of each of these subnets that exists.
Result<StringMap> zonesOfSubnets(const Session& session, const Strings& subnetIds);

/// The region's ordinary zones, without Local and Wavelength Zones, sorted.
Result<Strings> availabilityZones(const Session& session);

}  // namespace davit::aws
