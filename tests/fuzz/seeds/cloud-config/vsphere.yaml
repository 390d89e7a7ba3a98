global: {password: hunter22, port: 443, ipFamily: [ipv6]}
vcenter:
  a: {server: vc.example.com, datacenters: [a], insecureFlag: true}
nodes: {internalVmNetworkName: a}
