kind: Settings
fleet: {endpoints: [http://etcd], lease_ttl: 6s}
