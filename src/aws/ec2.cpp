#include "aws/ec2.hpp"

#include "aws/pages.hpp"

namespace davit::aws {
namespace {

http::Parameters formOf(const Filters& filters) {
  http::Parameters form;
  int number = 0;
  for (const auto& [name, values] : filters) {
    form.emplace_back(fmt::format("Filter.{}.Name", ++number), name);
    for (std::size_t i = 0; i < values.size(); ++i) {
      form.emplace_back(fmt::format("Filter.{}.Value.{}", number, i + 1), values[i]);
    }
  }
  return form;
}

Result<JsonArray> describe(const Session& session, const std::string& action, const Filters& filters,
                           std::string_view field) {
  Call call{kEc2, action, formOf(filters)};
  call.parameters.emplace_back("MaxResults", "1000");
  return allPages(session, call, field, "nextToken");
}

}  // namespace

Result<std::vector<Instance>> describeInstances(const Session& session, const Filters& filters) {
  std::vector<Instance> instances;
  for (const Json& reservation : TRY(describe(session, "DescribeInstances", filters, "reservationSet"))) {
    for (const Json& item : arrayAt(reservation, "instancesSet")) {
      Instance instance{textAt(item, "instanceId"), textAt(item, "placement.availabilityZone")};
      for (const Json& tag : arrayAt(item, "tagSet")) instance.tags[textAt(tag, "key")] = textAt(tag, "value");
      instances.push_back(std::move(instance));
    }
  }
  return instances;
}

Result<StringMap> zonesOfSubnets(const Session& session, const Strings& subnetIds) {
  StringMap zones;
  if (subnetIds.empty()) return zones;
  for (const Json& subnet : TRY(describe(session, "DescribeSubnets", {{"subnet-id", subnetIds}}, "subnetSet"))) {
    zones[textAt(subnet, "subnetId")] = textAt(subnet, "availabilityZone");
  }
  return zones;
}

Result<Strings> availabilityZones(const Session& session) {
  const Filters ordinary{{"zone-type", {"availability-zone"}}, {"state", {"available"}}};
  const Json reply = TRY(session.call({kEc2, "DescribeAvailabilityZones", formOf(ordinary)}));
  Strings zones;
  for (const Json& zone : arrayAt(reply, "availabilityZoneInfo")) zones.push_back(textAt(zone, "zoneName"));
  std::ranges::sort(zones);
  return zones;
}

}  // namespace davit::aws
