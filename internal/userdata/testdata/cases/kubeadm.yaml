base:
  target: kubeadm
  kubernetes_version: 1.34.3
  kubeadm: {role: init}
x:
  - &worker {role: worker, token: abcdef.0123456789abcdef, token_ttl: "0"}
  - &cluster {endpoint: cp.test, certificate_authority: CA_PEM}
  - &pki {ca_key: CA_KEY, front_proxy_ca_cert: CA_PEM, front_proxy_ca_key: CA_KEY, etcd_ca_cert: CA_PEM, etcd_ca_key: CA_KEY, service_account_key: CA_KEY}
  - &existing |
    #cloud-config
    write_files:
      - path: /run/kubeadm.yaml
        content: |
          apiVersion: kubeadm.k8s.io/v1beta3
          kind: InitConfiguration
          localAPIEndpoint: {bindPort: 7443}
          nodeRegistration:
            kubeletExtraArgs: {node-labels: a=1}
          ---
          apiVersion: kubeadm.k8s.io/v1beta3
          kind: ClusterConfiguration
          kubernetesVersion: v1.34.3
          imageRepository: r.test
          ---
          apiVersion: kubelet.config.k8s.io/v1beta1
          kind: KubeletConfiguration
          maxPods: 20
    runcmd:
      - kubeadm init --config /run/kubeadm.yaml
cases:
  - {name: existing data prepares containerd first, config: {runtime: {snapshotter: native}, existing_user_data: &fresh "#!/bin/sh\ncontainerd config default | sed s/a/b/ >/etc/containerd/config.toml\n"}}
  - {name: a script block would undo the runtime, config: {runtime: {snapshotter: native}, script: [{content: *fresh}]}, problems: [overwritten runtime.snapshotter]}
  - {name: the least, config: {}, kubeadm_config: [v1beta4, InitConfiguration, "kubernetesVersion: v1.34.3", "!patches", "!taints"], listening_ports: ['"port":2379', '"port":6443', '"port":10250']}
  - {name: an older API, config: {kubernetes_version: 1.30.3, labels: {a: b}}, kubeadm_config: [v1beta3, 'node-labels: "a=b"']}
  - {name: no role, config: {kubeadm: null}, problems: [value-unusable role]}
  - {name: no patch number, config: {kubernetes_version: "1.34"}, problems: [value-missing patch number]}
  - {name: no other party, config: {bootstrapped_by: eks}, problems: [unsupported]}
  - name: a port reaches everything
    config: {cluster: {endpoint: "https://cp.test"}, kubeadm: {advertise_address: 192.0.2.1, node_name: a}, ports: {api_server: 16443, etcd: 12379, etcd_peer: 12380, etcd_metrics: 12381, scheduler: 11259, kubelet: 11250}}
    kubeadm_config: ["bindPort: 16443", Port-10250, Port-10259, Port-2379, Port-2380, "cp.test:16443", "https://192.0.2.1:12379", "a=https://192.0.2.1:12380", "http://127.0.0.1:12381"]
    kubeadm_files: [kube-scheduler-port+json.json, --secure-port=11259, containerPort, '"port":11250']
    listening_ports: ['{"loopback":true,"port":11259,"protocol":"tcp","purpose":"scheduler"}']
  - {name: a load balancer's port, config: {cluster: {endpoint: "cp.test:443"}, ports: {api_server: 16443}}, kubeadm_config: ["bindPort: 16443", "cp.test:443"]}
  - {name: an IPv6 endpoint, config: {cluster: {endpoint: "2001:db8::1"}}, kubeadm_config: ["[2001:db8::1]:6443"]}
  - {name: the endpoint alone, config: {cluster: {endpoint: "192.0.2.1:7443"}, kubeadm: {advertise_address: 192.0.2.1}}, problems: [port-endpoint ports.api_server = 7443]}
  - name: ports through extra arguments
    config: {kubeadm: {api_server_extra_args: {secure-port: 7443}, scheduler_extra_args: {secure-port: 1}, etcd_extra_args: {listen-client-urls: "https://0.0.0.0:1"}}}
    problems: [port-extra-arg ports.api_server, port-extra-arg ports.scheduler, port-extra-arg ports.etcd]
  - {name: an address with the right port, config: {kubeadm: {etcd_extra_args: {listen-metrics-urls: "http://0.0.0.0:2381"}}}, listening_ports: ['"loopback":false,"port":2381']}
  - {name: a port through extra_config, config: {kubeadm: {extra_config: "kind: ClusterConfiguration\napiServer: {extraArgs: [{name: secure-port, value: '1'}]}"}}, problems: [port-extra-arg]}
  - {name: a port through a patch, config: {kubeadm: {patches: {kube-scheduler+json.yaml: [{op: add, path: /spec/containers/0/command/-, value: --secure-port=1}]}}}, problems: [port-extra-arg ports.scheduler]}
  - {name: clash with a default, config: {ports: {api_server: 10250, scheduler: 10257}}, problems: [port-clash kubelet API, port-clash controller manager]}
  - {name: out of range, config: {ports: {api_server: 70000}}, problems: [port-range]}
  - {name: init waits on the shared health port, config: {kubelet: {healthz_port: 11248}}, kubeadm_config: [KubeletConfiguration, "healthzPort: 11248"]}
  - {name: a join does not inherit it, config: {cluster: *cluster, kubeadm: *worker}, kubeadm_files: ['"healthzPort":10248']}
  - {name: health port on 1.29, config: {kubernetes_version: 1.29.4, kubelet: {healthz_port: 11248}}, problems: [kubeadm-combination 10248]}

  - name: kubelet settings stay on this node
    config: {kubelet: {max_pods: 9, cgroups_per_qos: false, extra_config: {enforceNodeAllocatable: []}, eviction_hard: {memory.available: 1Gi}}}
    kubeadm_config: [config-dir, "!patches", "!KubeletConfiguration"]
    kubeadm_files: [kubelet.conf.d/001.conf, '"enforceNodeAllocatable":[]', '"memory.available":"1Gi"', '"maxPods":9']
  - {name: a control plane keeps its taint, config: {taint: [{key: a, effect: NoSchedule}]}, kubeadm_config: [node-role.kubernetes.io/control-plane, "key: a"]}
  - {name: unless it is turned off, config: {kubeadm: {control_plane_taint: false}}, kubeadm_config: ["taints: []"]}
  - {name: another runtime, config: {kubelet: {container_runtime_endpoint: "unix:///run/crio.sock"}}, kubeadm_config: [criSocket]}

  - {name: a worker, config: {cluster: *cluster, kubeadm: *worker, ports: {api_server: 16443}}, kubeadm_config: [JoinConfiguration, "cp.test:16443", CA_HASH, "!controlPlane"], preview: ["!0123456789abcdef"]}
  - {name: a token that expires, config: {cluster: *cluster, kubeadm: {<<: *worker, token_ttl: null}}, problems: [kubeadm-expiring 24h]}
  - {name: a join without the CA, config: {cluster: {endpoint: cp.test}, kubeadm: *worker}, problems: [kubeadm-unverified]}
  - {name: unless it is asked for, config: {cluster: {endpoint: cp.test}, kubeadm: {<<: *worker, unsafe_skip_ca_verification: true}}, kubeadm_config: ["unsafeSkipCAVerification: true"]}
  - {name: a join without anything, config: {kubeadm: {role: worker}}, problems: [value-missing endpoint, value-missing token, kubeadm-unverified]}
  - {name: malformed secrets, config: {cluster: {endpoint: cp.test}, kubeadm: {role: control_plane, token: SECRET, token_ttl: "0", certificate_key: SECRET, ca_cert_hashes: ["sha256:zz"]}}, problems: [kubeadm-secret token, kubeadm-secret certificate key, kubeadm-secret hash, kubeadm-expiring]}
  - {name: another CA's hash, config: {cluster: {endpoint: cp.test, certificate_authority: OTHER_PEM}, kubeadm: {<<: *worker, ca_cert_hashes: [CA_HASH]}}, problems: [kubeadm-secret None of these]}
  - {name: cluster-wide settings on a join, config: {cluster: *cluster, kubeadm: {<<: *worker, cert_sans: [a], extra_config: {kind: ClusterConfiguration, imageRepository: a}}}, problems: [kubeadm-combination cert_sans, kubeadm-combination ClusterConfiguration]}
  - name: a further control plane
    config: {cluster: *cluster, ports: {api_server: 16443}, kubeadm: {<<: *worker, role: control_plane, pki: *pki}}
    kubeadm_config: [controlPlane, "bindPort: 16443"]
    kubeadm_files: [pki/ca.crt, pki/ca.key, etcd/ca.key, sa.pub, PUBLIC KEY, "chmod 0600 /etc/kubernetes/pki/ca.key"]
  - {name: without the cluster's keys, config: {cluster: *cluster, kubeadm: {<<: *worker, role: control_plane}}, problems: [value-missing service_account_key]}
  - {name: with its own etcd ports, config: {cluster: *cluster, ports: {etcd: 12379}, kubeadm: {<<: *worker, role: control_plane, pki: *pki}}, problems: [kubeadm-combination second control plane]}
  - {name: a CA without its key, config: {cluster: *cluster}, problems: [kubeadm-combination pki.ca_key]}
  - {name: another CA's key, config: {kubeadm: {pki: {ca_cert: OTHER_PEM, ca_key: CA_KEY}}}, problems: [certificate-invalid does not belong]}
  - {name: uploaded certificates, config: {kubeadm: {certificate_key: "1111111111111111111111111111111111111111111111111111111111111111"}}, kubeadm_files: [--upload-certs]}
  - name: external etcd
    config: {kubeadm: {external_etcd: {endpoints: ["https://e.test:2379"], ca_cert: CA_PEM, client_cert: CA_PEM, client_key: CA_KEY}}}
    kubeadm_config: [external, etcd/ca.crt, e.test]
    listening_ports: ["!etcd"]
  - {name: ranges, config: {cluster: {pod_cidr: 10.100.0.0/16}}, problems: [network-overlap 10.96.0.0/12]}
  - {name: proxy, config: {cluster: {endpoint: cp.test, service_cidr: 10.96.0.0/16}, proxy: {https: "p:1", no_proxy: [.test]}}, kubeadm_files: [containerd.service.d, ",10.96.0.0/16,", export HTTPS_PROXY]}

  - name: audit logs
    config:
      kubeadm:
        api_server_extra_args: {audit-log-path: /var/log/audit/log}
        extra_config:
          - {kind: ClusterConfiguration, imageRepository: r.test, apiServer: {extraVolumes: [{name: audit, hostPath: /var/log/audit, mountPath: /var/log/audit}]}}
          - "kind: KubeProxyConfiguration\nmode: ipvs\nmetricsBindAddress: 0.0.0.0:10349"
    kubeadm_config: ["name: audit-log-path", extraVolumes, r.test, kubeproxy.config.k8s.io, ipvs]
    listening_ports: ["10349"]
  - {name: a misspelt key, config: {kubeadm: {extra_config: {kind: ClusterConfiguration, imageRepo: a}}}, problems: [key-unknown]}
  - {name: a key of the other version, config: {kubernetes_version: 1.29.4, kubeadm: {extra_config: {kind: InitConfiguration, timeouts: {discovery: 1m}}}}, problems: [key-version v1beta4]}
  - {name: said twice, config: {ports: {api_server: 1443}, kubeadm: {extra_config: {kind: InitConfiguration, localAPIEndpoint: {bindPort: 2443}}}}, problems: [conflict]}
  - {name: a misnamed patch, config: {kubeadm: {patches: {apiserver.yaml: "a: b"}}}, problems: [value-unusable would ignore]}
  - {name: a kubelet patch is a source, config: {kubelet: {max_pods: 1}, kubeadm: {patches: {kubeletconfiguration.yaml: "maxPods: 2"}}}, problems: [conflict max_pods]}

  - {name: nothing to add, config: {existing_user_data: *existing, kubeadm: null, kubelet: {max_pods: 20}}, unchanged: true, listening_ports: ["7443"]}
  - {name: conflicts, config: {existing_user_data: *existing, ports: {api_server: 1443}, kubelet: {max_pods: 9}, labels: {a: "2"}}, problems: [conflict ports.api_server, conflict max_pods, conflict labels]}
  - {name: another role, config: {existing_user_data: *existing, cluster: *cluster, kubeadm: *worker}, problems: [conflict kubeadm.role, conflict override, kubeadm-combination InitConfiguration, existing-format]}
  - name: the existing call is kept
    config: {existing_user_data: *existing, labels: {b: "2"}, kubelet: {pods_per_core: 4}}
    kubeadm_config: [v1beta3, "bindPort: 7443", 'node-labels: "a=1,b=2"', r.test, "maxPods: 20"]
    rendered: [first/001, kubeadm init --config, "path: /run/kubeadm.yaml", "!bootstrap.sh"]
  - name: a call in a script is wrapped
    config: {labels: {b: "2"}, existing_user_data: "#!/bin/bash\ncat >/k.yaml <<E\napiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nE\nkubeadm init --config=/k.yaml\n"}
    rendered: [first/001, kubeadm init, "cat >/k.yaml"]
  - name: the port bug in existing data
    config: {existing_user_data: "#cloud-config\nwrite_files: [{path: /k.yaml, content: \"apiVersion: kubeadm.k8s.io/v1beta3\\nkind: ClusterConfiguration\\napiServer: {extraArgs: {secure-port: '7443'}}\"}]"}
    problems: [port-extra-arg restart for ever]
  - {name: a call with only flags, config: {kubeadm: {role: worker}, labels: {a: b}, existing_user_data: "#!/bin/bash\nkubeadm join cp.test:6443 --token abcdef.0123456789abcdef\n"}, problems: [kubeadm-unverified --discovery-token-ca-cert-hash]}
  - {name: other data is kept, config: {existing_user_data: "#cloud-config\npackages: [jq]\n"}, rendered: [packages, Merge-Type, bootstrap.sh]}

  - {name: the last flags are a source, config: {kubelet: {max_pods: 50}, existing_user_data: &last "#!/bin/sh\necho 'KUBELET_EXTRA_ARGS=\"--max-pods=7 --node-ip=192.0.2.9\"' >/etc/default/kubelet\n"}, problems: [overwritten /etc/default/kubelet, host-trap advertise]}
  - {name: and they count, config: {kubeadm: {advertise_address: 192.0.2.1}, existing_user_data: *last}, effective_kubelet_config: ['"maxPods":7']}
  - {name: the last flags replace taints, config: {taint: [{key: a, effect: NoSchedule}], file: [{path: /etc/sysconfig/kubelet, content: "KUBELET_EXTRA_ARGS=--register-with-taints=b:NoSchedule"}]}, problems: [overwritten taint]}
  - name: steps go just before a call in runcmd
    config:
      runtime: {snapshotter: native}
      existing_user_data: |
        #cloud-config
        write_files: [{path: /k, content: "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration"}]
        runcmd:
          - containerd config default | sed s/a/b/ >/etc/containerd/config.toml
          - [bash, -c, timeout 600 kubeadm -v 5 init --config /k]
    rendered: ["#cloud-config", containerd config default, bootstrap.sh before, kubeadm -v 5, bootstrap.sh after, "!00-nodeconfig-before"]
  - name: flags beside a config
    config: {kubeadm: {node_name: b}, existing_user_data: "#!/bin/sh\ncat >/k <<E\napiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nE\nkubeadm init --config /k --node-name a --pod-network-cidr=10.244.0.0/16\n"}
    problems: [existing-bootstrap --pod-network-cidr, overwritten --node-name]
  - {name: kubeadm's way to untaint, config: {kubeadm: {extra_config: {kind: InitConfiguration, nodeRegistration: {taints: []}}}}, kubeadm_config: ["taints: []"]}
  - {name: a taint that is off and on, config: {kubeadm: {control_plane_taint: false}, taint: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]}, problems: [conflict control_plane_taint]}
  - name: flags that repeat fields
    config:
      cluster: {service_cidr: 10.1.0.0/16, pod_cidr: 10.2.0.0/16}
      kubelet: {flags: [--hostname-override=b], cluster_domain: corp.test}
      kubeadm: {node_name: a, advertise_address: 192.0.2.1, api_server_extra_args: {service-cluster-ip-range: 10.3.0.0/16, advertise-address: 192.0.2.2}, controller_manager_extra_args: {cluster-cidr: 10.4.0.0/16}}
    problems: [overwritten service_cidr, overwritten pod_cidr, overwritten node_name, may-be-displaced advertise_address]
  - {name: a patch with a whole command, config: {ports: {api_server: 1443}, kubeadm: {patches: {kube-apiserver.yaml: {spec: {containers: [{name: kube-apiserver, command: [kube-apiserver]}]}}}}}, problems: [overwritten ports.api_server]}
  - {name: a patch as a file, config: {file: [{path: /etc/kubernetes/patches/kubeletconfiguration0.yaml, content: a}]}, problems: [kubeadm-combination kubeadm.patches]}
  - {name: a file that the pod cannot see, config: {kubeadm: {api_server_extra_args: {audit-policy-file: /etc/a/b.yaml, oidc-ca-file: /etc/kubernetes/pki/c.crt}}}, problems: [kubeadm-combination audit-policy-file]}
  - {name: a file that it can, config: {kubeadm: {api_server_extra_args: {audit-policy-file: /etc/a/b.yaml}, extra_config: {kind: ClusterConfiguration, apiServer: {extraVolumes: [{name: a, hostPath: /a, mountPath: /etc/a/}]}}}}}
  - {name: two IP families, config: {kubeadm: {advertise_address: "2001:db8::1"}}, problems: [kubeadm-combination IP family]}
  - {name: the default range is judged, config: {kubeadm: {advertise_address: 10.100.0.5}, proxy: {https: "p:1"}}, problems: [network-overlap 10.96.0.0/12]}
  - {name: each family has its own mask, config: {cluster: {pod_cidr: "10.244.0.0/25,fd00::/112"}, kubeadm: {controller_manager_extra_args: {node-cidr-mask-size-ipv4: 27}}}, problems: [value-invalid fd00::/112]}
  - {name: names in upper case, config: {cluster: {endpoint: CP.test}, kubeadm: {node_name: A-1}}, kubeadm_config: ["name: a-1", "cp.test:6443"]}
  - name: values that kubeadm refuses
    config:
      kubeadm:
        extra_config:
          - {kind: ClusterConfiguration, featureGates: {SidecarContainers: true}, imageRepository: "https://r.test", encryptionAlgorithm: ECDSA, etcd: {local: {dataDir: a, serverCertSANs: [a_b]}}}
          - {kind: InitConfiguration, nodeRegistration: {imagePullPolicy: never}, bootstrapTokens: [{token: abcdef.0123456789abcdef}, {token: a}]}
    problems: [key-unknown SidecarContainers, value-invalid scheme, value-invalid RSA-2048, value-invalid absolute, value-invalid a_b, value-invalid Never, kubeadm-secret]
  - {name: etcd without a scheme, config: {kubeadm: {extra_config: {kind: ClusterConfiguration, etcd: {external: {endpoints: [e.test]}}}}}, problems: [value-invalid not a URL]}
  - {name: etcd on loopback, config: {ports: {etcd: 12379}}, listening_ports: ['"loopback":true,"port":12379']}
  - {name: rules wait for ports and arguments, config: {ports: {etcd: (unknown)}, cluster: {pod_cidr: 10.244.0.0/25}, kubeadm: {api_server_extra_args: {etcd-servers: "https://a:1"}, controller_manager_extra_args: (unknown)}}}
  - {name: rules wait for etcd's kind, config: {ports: {etcd: 12379}, kubeadm: {external_etcd: (unknown)}}}
  - {name: rules wait for the key and the bind port, config: {ports: {etcd: 12379}, cluster: {endpoint: "192.0.2.1:7443"}, kubeadm: {advertise_address: 192.0.2.1, certificate_key: (unknown), extra_config: (unknown)}}}
  - name: values that kubeadm init refuses
    config:
      kubeadm:
        advertise_address: 127.0.0.1
        node_name: a_b
        cert_sans: [a_b]
        extra_config:
          - {kind: ClusterConfiguration, certificatesDir: pki, networking: {dnsDomain: a_b}, apiServer: {extraVolumes: [{name: a, hostPath: /a}]}, etcd: {local: {peerCertSANs: [c_d]}}}
          - {kind: KubeProxyConfiguration, mode: userspace}
    problems: [value-invalid can reach, value-invalid node_name, value-invalid cert_sans, value-invalid certificatesDir, value-invalid dnsDomain, value-missing mountPath, value-invalid c_d, value-invalid userspace]
  - name: relative files of external etcd
    config: {kubeadm: {extra_config: {kind: ClusterConfiguration, etcd: {external: {endpoints: ["https://a.test"], caFile: a, certFile: b, keyFile: c}}}}}
    problems: [value-invalid caFile, value-invalid certFile, value-invalid keyFile]
  - name: values that kubeadm join refuses
    config: {cluster: {endpoint: a_b, certificate_authority: CA_PEM}, kubeadm: {<<: *worker, control_plane_taint: false, extra_config: {kind: JoinConfiguration, caCertPath: ca.crt, discovery: {tlsBootstrapToken: a}}}}
    problems: [value-invalid cluster.endpoint, value-invalid caCertPath, kubeadm-secret tlsBootstrapToken, kubeadm-combination Only a control plane]
  - {name: init verifies no CA, config: {kubeadm: {unsafe_skip_ca_verification: true}}, problems: [kubeadm-combination Only a join]}
