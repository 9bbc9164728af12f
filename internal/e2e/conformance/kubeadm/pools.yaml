# What the samples are made of. A row has its place in kubeadm's config, where Node stands for the role's own kind,
# its typed input and its flag if it has them, and good and doubtful values. role limits it to one role.
# theme groups the rows that rules compare, and certs marks those that reach the certificates.
- {path: ClusterConfiguration/featureGates, flag: feature-gates, values: [
    [{PublicKeysECDSA: true}, {RootlessControlPlane: false}, {EtcdLearnerMode: true}, {WaitForAllControlPlaneComponents: false}, {ControlPlaneKubeletLocalMode: true},
      {NodeLocalCRISocket: true}, {UpgradeAddonsBeforeControlPlane: false}, {}],
    [{InPlacePodVerticalScaling: true}, {IPv6DualStack: true}, {publicKeysECDSA: true}]]}
- {path: ClusterConfiguration/encryptionAlgorithm, certs: true, values: [[RSA-2048, ECDSA-P256, ECDSA-P384, RSA-3072, ""], [RSA-1024, ECDSA, ecdsa-p256, ECDSA-P521, Ed25519]]}
- {path: ClusterConfiguration/certificateValidityPeriod, certs: true, values: [[8760h, 1h, 100000h], [365d, 1y, "365", -1h]]}
- {path: ClusterConfiguration/caCertificateValidityPeriod, certs: true, values: [[87600h, 1h], [10y, ""]]}
- {path: ClusterConfiguration/apiServer/certSANs, input: kubeadm/cert_sans, flag: apiserver-cert-extra-sans, certs: true, values: [
    [[a.test], [Control-1.LB.test], ["*.a.test", 192.0.2.7], ["2001:DB8::1"], [localhost], []],
    [[a_b.test], ["https://a.test"], ["a.test:6443"], ["*"], [a.test.], [192.0.2.0/24], ["*.*.test"]]]}
- {path: ClusterConfiguration/etcd/local/serverCertSANs, theme: etcd, values: &sans [[[e.test], [192.0.2.7], ["*.e.test"]], [[E.test], [e_1.test]]]}
- {path: ClusterConfiguration/etcd/local/peerCertSANs, theme: etcd, values: *sans}
- {path: ClusterConfiguration/etcd/local/dataDir, theme: etcd, values: [[/data/etcd, ""], [etcd]]}
- {path: ClusterConfiguration/etcd/local/imageTag, theme: etcd, values: [[3.5.16-0], []]}
- {path: ClusterConfiguration/etcd/local/extraArgs, input: kubeadm/etcd_extra_args, theme: etcd, values: [[{quota-backend-bytes: "8589934592"}], [{"": a}, {--debug: "true"}]]}
- {path: ClusterConfiguration/etcd/external, theme: etcd, values: [
    [{endpoints: ["http://e.test:2379"]}, {endpoints: ["https://e.test:2379", "https://E2.test"]}, {endpoints: ["https://e.test:2379"], caFile: /etc/kubernetes/pki/e.crt},
      {endpoints: ["https://[2001:db8::1]:2379"], caFile: /e/ca.crt, certFile: /e/a.crt, keyFile: /e/a.key}, {endpoints: ["https://e.test:2379"], httpEndpoints: ["https://e.test:2382"]}],
    [{endpoints: [e.test]}, {endpoints: ["e.test:2379"]}, {endpoints: ["http://e.test:2379"], caFile: /e/ca.crt}, {endpoints: ["https://e.test"], certFile: /e/a.crt, keyFile: /e/a.key},
      {endpoints: ["https://e.test"], caFile: /e/ca.crt, certFile: /e/a.crt}, {endpoints: ["https://e.test"], caFile: ca.crt}, {endpoints: []}, {caFile: /e/ca.crt},
      {endpoints: ["https://e.test"], caFile: /e/ca.crt, httpEndpoints: ["http://e.test:2382"]}, {endpoints: ["http://e.test"], httpEndpoints: [e.test]}]]}
- {input: kubeadm/external_etcd, role: init, theme: etcd, values: [
    [{endpoints: ["http://e.test:2379"]}, {endpoints: ["https://e.test:2379"], ca_cert: CA_PEM}, {endpoints: ["https://e.test:2379"], ca_cert: CA_PEM, client_cert: CA_PEM, client_key: CA_KEY}],
    [{endpoints: ["http://e.test:2379"], ca_cert: CA_PEM}, {endpoints: [e.test]}, {endpoints: ["https://e.test"], client_cert: CA_PEM, client_key: CA_KEY}]]}
- {path: ClusterConfiguration/networking/podSubnet, input: cluster/pod_cidr, flag: pod-network-cidr, theme: ranges, values: [
    [10.244.0.0/16, 10.244.0.0/23, 10.244.0.0/24, 172.16.0.0/12, 11.0.0.0/8, "10.244.0.0/16,fd00:10:244::/56", "10.244.0.0/16,fd00:10:244::/104", 10.244.0.0/25],
    [10.244.0.0/29, 12.0.0.0/7, 10.244.0.0, "10.244.0.0/16,10.245.0.0/16", "10.244.0.0/16, fd00:10:244::/56", "10.244.0.0/16,fd00::/40", 10.96.0.0/16]]}
- {path: ClusterConfiguration/networking/serviceSubnet, input: cluster/service_cidr, flag: service-cidr, theme: ranges, values: [
    [10.96.0.0/16, 10.96.0.0/12, 10.96.0.0/28, "10.96.0.0/16,fd00:10:96::/112", "10.96.0.0/16,fd00:10:96::/108"],
    [10.96.0.0/11, 10.96.0.0/29, "10.96.0.0/16,fd00:10:96::/64", 10.96.0.0/33, "fd00:10:96::/112", 192.0.2.0/24]]}
- {path: ClusterConfiguration/controllerManager/extraArgs, input: kubeadm/controller_manager_extra_args, theme: ranges, values: [
    [{allocate-node-cidrs: "false"}, {node-cidr-mask-size-ipv4: "26"}, {node-cidr-mask-size: "26"}, {node-cidr-mask-size: "22"}, {node-cidr-mask-size-ipv6: "120"}, {allocate-node-cidrs: "true"}, {v: "2"}],
    [{node-cidr-mask-size-ipv4: /26}, {node-cidr-mask-size-ipv4: "8"}, {allocate-node-cidrs: "False"}]]}
- {path: ClusterConfiguration/networking/dnsDomain, flag: service-dns-domain, values: [[k8s.test, cluster.local, ""], [Cluster.Local, .local, cluster.local., a_b]]}
- {path: ClusterConfiguration/controlPlaneEndpoint, input: cluster/endpoint, flag: control-plane-endpoint, values: [
    [cp.test, "cp.test:443", 192.0.2.7, "[2001:db8::1]:6443", "2001:db8::1", "CP.test:6443", "https://cp.test:6443"], ["cp.test:0", "cp.test:65536", cp_1.test, "cp.test:", "[2001:db8::1]", "cp.test/", "http://cp.test"]]}
- {path: ClusterConfiguration/clusterName, input: cluster/name, values: [[prod, Prod_1], []]}
- {path: ClusterConfiguration/certificatesDir, flag: cert-dir, certs: true, values: [[/etc/pki/k8s], [pki]]}
- {path: ClusterConfiguration/imageRepository, flag: image-repository, values: &repositories [
    [r.test, "r.test:5000/k8s", R.Test/k8s, "[2001:db8::1]:5000", r.test/a_b/c-d, mirror, ""],
    ["https://r.test", r.test/K8s, r.test/, r.test/-a, "r.test/k8s:1", "r_1.test:5000", r.test/a..b, -r.test]]}
- {path: ClusterConfiguration/dns/imageRepository, values: *repositories}
- {path: ClusterConfiguration/etcd/local/imageRepository, theme: etcd, values: *repositories}
- {path: ClusterConfiguration/dns/disabled, values: &boolean [[true, false], ["yes"]]}
- {path: ClusterConfiguration/proxy/disabled, values: *boolean}
- {path: ClusterConfiguration/apiServer/timeoutForControlPlane, values: &period [[4m, 90s, 1h30m], ["240", 1d, 4 min]]}
- {path: ClusterConfiguration/apiServer/extraArgs, input: kubeadm/api_server_extra_args, values: [[{audit-log-maxage: "30"}, {feature-gates: "MemoryQoS=true,AllAlpha=false", profiling: "false"}], [{"": a}]]}
- {path: ClusterConfiguration/scheduler/extraArgs, input: kubeadm/scheduler_extra_args, values: [[{v: "2"}, {bind-address: 0.0.0.0}], []]}
- {path: ClusterConfiguration/apiServer/extraVolumes, values: [
    [[{name: audit, hostPath: /var/log/audit, mountPath: /var/log/audit, pathType: DirectoryOrCreate}], [{name: a, hostPath: /a, mountPath: /a, readOnly: true}]],
    [[{name: a, hostPath: /a}], [{name: a, hostpath: /a, mountPath: /a}], [{name: A_1, hostPath: /a, mountPath: /a}], [{name: a, hostPath: /a, mountPath: /a, pathType: Dir}]]]}
- {path: ClusterConfiguration/apiServer/extraEnvs, values: [[[{name: A, value: b}], [{name: A, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]], [{A: b}, [A=b], [{name: A, vaule: b}], [{name: A, value: [b]}]]]}
- {path: ClusterConfiguration/imageRepo, values: [[], [r.test]]}
- {path: KubeProxyConfiguration/mode, values: [[ipvs, iptables, nftables, ""], [[ipvs]]]}
- {path: KubeProxyConfiguration/ipvs/strictARP, values: *boolean}
- {path: KubeProxyConfiguration/iptables/syncPeriod, values: *period}
- {path: KubeProxyConfiguration/conntrack/maxPerCore, values: [[0, 65536], [1.5, 4294967296]]}
- {path: KubeProxyConfiguration/windowsRunAsService, values: [[false], []]}
- {path: InitConfiguration/skipPhases, flag: skip-phases, values: [
    [[addon/kube-proxy], [preflight, addon], [certs/etcd-ca, show-join-command], [wait-control-plane], [kubelet-finalize/experimental-cert-rotation], [kubelet-finalize/enable-client-cert-rotation], [addon/all], [kubeconfig/super-admin], []],
    [[addon/kubeproxy], [kube-proxy], [Preflight], [addon/], [control-plane-prepare], ["addon/coredns,addon/kube-proxy"]]]}
- {path: JoinConfiguration/skipPhases, flag: skip-phases, values: [
    [[preflight], [control-plane-prepare/download-certs], [wait-control-plane], [control-plane-join/etcd], [etcd-join], [kubelet-wait-bootstrap], [control-plane-join/update-status]], [[addon/kube-proxy], [download-certs]]]}
- {path: Node/nodeRegistration/ignorePreflightErrors, flag: ignore-preflight-errors, theme: preflight, values: [
    [[NumCPU, Mem], [all], [ALL], [swap], [Port-6443, FileAvailable--etc-kubernetes-kubelet.conf], [IsDockerSystemdCheck], [all, All], []], [[all, Swap], [All, NumCPU]]]}
- {input: ports/kubelet, theme: preflight, values: [[11250], []]}
- {input: ports/scheduler, role: init, theme: preflight, values: [[11259], []]}
- {path: Node/nodeRegistration/name, input: kubeadm/node_name, flag: node-name, values: [[a, Node-1.Test, ip-192-0-2-10], [a_1, -a, a., "a b"]]}
- {path: Node/nodeRegistration/criSocket, values: [["unix:///run/crio/crio.sock", /run/crio/crio.sock], ["tcp://127.0.0.1:1", "npipe:////./pipe/a"]]}
- {path: Node/nodeRegistration/imagePullPolicy, values: [[Never, IfNotPresent, Always, ""], [never, Sometimes]]}
- {path: Node/nodeRegistration/imagePullSerial, values: *boolean}
- {path: Node/timeouts/kubeletHealthCheck, values: *period}
- {path: Node/timeouts/discovery, values: *period}
- {path: InitConfiguration/localAPIEndpoint/bindPort, input: ports/api_server, values: [[6443, 443, 16443], [65536, -1, 10250]]}
- {path: InitConfiguration/certificateKey, input: kubeadm/certificate_key, flag: certificate-key, values: &keys [
    [abababababababababababababababababababababababababababababababab, ABABABABABABABABABABABABABABABABABABABABABABABABABABABABABABABAB], [abab, xbababababababababababababababababababababababababababababababab]]}
- {input: kubeadm/token, role: init, flag: token, theme: tokens, values: [[abcdef.0123456789abcdef], [ABCDEF.0123456789abcdef, abcdef.0123456789abcde, "abcdef:0123456789abcdef"]]}
- {input: kubeadm/token_ttl, role: init, flag: token-ttl, theme: tokens, values: [["0", 48h], [2d, "48", -1h]]}
- {path: InitConfiguration/bootstrapTokens, theme: tokens, values: [
    [[{token: abcdef.0123456789abcdef, ttl: 1h, description: a}], [{ttl: "0"}], [{token: abcdef.0123456789abcdef, usages: [authentication]}], [{groups: ["system:bootstrappers:own"], usages: [signing, authentication]}],
      [{token: abcdef.0123456789abcdef}, {token: second.0123456789abcdef, ttl: 2h}]],
    [[{token: abcdef}], [{usages: [signing]}], [{usages: [login]}], [{groups: ["system:masters"]}], [{expires: "2040-01-01T00:00:00Z"}], [{ttl: 1h, expires: "2040-01-01T00:00:00Z"}], [{ttl: 1d}],
      [{}, {token: second}], [{}, {ttl: 1d}], [{}, {usages: [signing]}], [{}, {groups: [own]}]]]}
- {path: JoinConfiguration/caCertPath, values: [[/etc/kubernetes/pki/own.crt], [ca.crt, /etc/kubernetes/pki/ca.pem]]}
- {path: JoinConfiguration/discovery/timeout, values: *period}
- {path: JoinConfiguration/discovery/tlsBootstrapToken, flag: tls-bootstrap-token, values: [[second.0123456789abcdef, ""], [second]]}
- {path: JoinConfiguration/discovery/file/kubeConfigPath, values: [["https://cp.test/cluster-info"], ["http://cp.test/cluster-info"]]}
- {path: JoinConfiguration/discovery/bootstrapToken/apiServerEndpoint, input: cluster/endpoint, values: [["cp.test:6443", "CP.test:443", "[2001:db8::1]:6443"], [cp.test, "https://cp.test:6443"]]}
