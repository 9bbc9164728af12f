# Each rule of the kubelet's tables fires here or in another file. On kubeadm, which adds the fewest defaults.
base:
  target: kubeadm
  kubernetes_version: 1.34.3
  kubeadm: {role: init}
cases:
  - {name: address, config: {kubelet: {address: nope}}, problems: [kubelet-value is not an IP address]}
  - {name: allowed_unsafe_sysctls, config: {kubelet: {allowed_unsafe_sysctls: [vm.swappiness]}}, problems: [kubelet-value a pod can have]}
  - {name: authentication.x509.client_ca_file, config: {kubelet: {authentication: {x509: {client_ca_file: ca.crt}}}}, problems: [kubelet-trap is relative]}
  - {name: authorization.mode, config: {kubelet: {authorization: {mode: RBAC}}}, problems: ['kubelet-value is not "AlwaysAllow"']}
  - {name: cgroup_driver, config: {kubelet: {cgroup_driver: cgroup}}, problems: ['kubelet-value is not "systemd"']}
  - {name: cluster_dns, config: {kubelet: {cluster_dns: [dns.test]}}, problems: [kubelet-value is not an IP address]}
  - {name: config_map_and_secret_change_detection_strategy, config: {kubelet: {config_map_and_secret_change_detection_strategy: Poll}}, problems: ['kubelet-value is not "Get"']}
  - {name: container_log_max_files, config: {kubelet: {container_log_max_files: 1}}, problems: [kubelet-value at least 2]}
  - {name: container_log_max_size, config: {kubelet: {container_log_max_size: 1.5Gi}}, problems: [kubelet-value whole number before the unit]}
  - {name: container_log_max_workers, config: {kubelet: {container_log_max_workers: 0}}, problems: [kubelet-value at least 1]}
  - {name: container_log_monitor_interval, config: {kubelet: {container_log_monitor_interval: 1s}}, problems: [kubelet-value at least 3s]}
  - {name: container_runtime_endpoint, config: {kubelet: {container_runtime_endpoint: "tcp://a:1"}}, problems: [kubelet-value is not a socket]}
  - {name: content_type, config: {kubelet: {content_type: application/yaml}}, problems: ['kubelet-value is not "application/vnd']}
  - {name: cpu_manager_policy, config: {kubelet: {cpu_manager_policy: Static}}, problems: ['kubelet-value Did you mean "static"']}
  - {name: cpu_manager_reconcile_period, config: {kubelet: {cpu_manager_reconcile_period: -1s}}, problems: [kubelet-value above zero]}
  - {name: enforce_node_allocatable, config: {kubelet: {enforce_node_allocatable: [pods, none]}}, problems: [kubelet-value must stand alone]}
  - {name: a repeated enforcement, config: {kubernetes_version: "1.31.4", kubelet: {enforce_node_allocatable: [pods, pods]}}, problems: [kubelet-value twice]}
  - {name: a repeated enforcement on 1.30, config: {kubernetes_version: "1.30.3", kubelet: {enforce_node_allocatable: [pods, pods]}}}
  - {name: event_burst, config: {kubelet: {event_burst: -1}}, problems: [kubelet-value at least 0]}
  - {name: event_record_qps, config: {kubelet: {event_record_qps: -1}}, problems: [kubelet-value at least 0]}
  - {name: eviction_hard, config: {kubelet: {eviction_hard: {memory.available: 1MB}}}, problems: [kubelet-value neither a percentage]}
  - {name: eviction_minimum_reclaim, config: {kubelet: {eviction_minimum_reclaim: {nodefs.available: 0%}}}, problems: [kubelet-value percentage above 0]}
  - {name: eviction_soft_grace_period, config: {kubelet: {eviction_soft_grace_period: {memory.available: "1"}}}, problems: [kubelet-value is not a duration]}
  - {name: file_check_frequency, config: {kubelet: {file_check_frequency: -1s}}, problems: [kubelet-value above zero]}
  - {name: hairpin_mode, config: {kubelet: {hairpin_mode: veth}}, problems: ['kubelet-value is not "promiscuous-bridge"']}
  - {name: healthz_bind_address, config: {kubelet: {healthz_bind_address: localhost}}, problems: [kubelet-value is not an IP address]}
  - {name: healthz_port, config: {kubelet: {healthz_port: 70000}}, problems: [kubelet-value from 0 to 65535]}
  - {name: http_check_frequency, config: {kubelet: {http_check_frequency: -1s}}, problems: [kubelet-value above zero]}
  - {name: image_gc_high_threshold_percent, config: {kubelet: {image_gc_high_threshold_percent: 101}}, problems: [kubelet-value from 0 to 100]}
  - {name: image_gc_low_threshold_percent, config: {kubelet: {image_gc_low_threshold_percent: -1}}, problems: [kubelet-value from 0 to 100]}
  - {name: image_service_endpoint, config: {kubelet: {image_service_endpoint: a.sock}}, problems: [kubelet-value is not a socket]}
  - {name: iptables_drop_bit, config: {kubelet: {iptables_drop_bit: 32}}, problems: [kubelet-value from 0 to 31]}
  - {name: iptables_masquerade_bit, config: {kubelet: {iptables_masquerade_bit: 32}}, problems: [kubelet-value from 0 to 31]}
  - {name: kube_api_burst, config: {kubelet: {kube_api_burst: -1}}, problems: [kubelet-value at least 0]}
  - {name: kube_api_qps, config: {kubelet: {kube_api_qps: -1}}, problems: [kubelet-value at least 0]}
  - {name: kube_reserved, config: {kubelet: {kube_reserved: {gpu: "1"}}}, problems: [kubelet-value can be reserved]}
  - {name: logging.flush_frequency, config: {kubelet: {logging: {flush_frequency: -1s}}}, problems: [kubelet-value above zero]}
  - {name: logging.format, config: {kubelet: {logging: {format: xml}}}, problems: ['kubelet-value is not "text"']}
  - {name: logging.verbosity, config: {kubelet: {logging: {verbosity: 4294967295}}}, problems: [kubelet-value from 0 to 2147483647]}
  - {name: logging.vmodule, config: {kubelet: {logging: {vmodule: [{file_pattern: "a=b", verbosity: 1}]}}}, problems: [kubelet-value needs a file pattern]}
  - {name: max_open_files, config: {kubelet: {max_open_files: -1}}, problems: [kubelet-value at least 1]}
  - {name: max_parallel_image_pulls, config: {kubelet: {max_parallel_image_pulls: 0}}, problems: [kubelet-value at least 1]}
  - {name: max_pods, config: {kubelet: {max_pods: -1}}, problems: [kubelet-value at least 0]}
  - {name: memory_manager_policy, config: {kubelet: {memory_manager_policy: static}}, problems: ['kubelet-value Did you mean "Static"']}
  - {name: memory_swap.swap_behavior, config: {kubelet: {memory_swap: {swap_behavior: UnlimitedSwap}}}, problems: ['kubelet-value is not "NoSwap"']}
  - {name: node_lease_duration_seconds, config: {kubelet: {node_lease_duration_seconds: -1}}, problems: [kubelet-value at least 1]}
  - {name: node_status_max_images, config: {kubelet: {node_status_max_images: -2}}, problems: [kubelet-value at least -1]}
  - {name: node_status_update_frequency, config: {kubelet: {node_status_update_frequency: -1s}}, problems: [kubelet-value above zero]}
  - {name: oom_score_adj, config: {kubelet: {oom_score_adj: 1001}}, problems: [kubelet-value from -1000 to 1000]}
  - {name: pod_cidr, config: {kubelet: {pod_cidr: 10.0.0.0}}, problems: [kubelet-value is not a range]}
  - {name: pod_logs_dir, config: {kubelet: {pod_logs_dir: /logs/}}, problems: [kubelet-value trailing slash]}
  - {name: pod_pids_limit, config: {kubelet: {pod_pids_limit: -2}}, problems: [kubelet-value at least -1]}
  - {name: pods_per_core, config: {kubelet: {pods_per_core: -1}}, problems: [kubelet-value at least 0]}
  - {name: port, config: {kubelet: {port: 70000}}, problems: [kubelet-value from 1 to 65535]}
  - {name: read_only_port, config: {kubelet: {read_only_port: -1}}, problems: [kubelet-value from 0 to 65535]}
  - {name: registry_burst, config: {kubelet: {registry_burst: -1}}, problems: [kubelet-value at least 0]}
  - {name: registry_pull_qps, config: {kubelet: {registry_pull_qps: -1}}, problems: [kubelet-value at least 0]}
  - {name: reserved_system_cpus, config: {kubelet: {reserved_system_cpus: a}}, problems: [kubelet-value is not a list of CPUs]}
  - {name: resolv_conf, config: {kubelet: {resolv_conf: resolv.conf}}, problems: [kubelet-trap is relative]}
  - {name: runtime_request_timeout, config: {kubelet: {runtime_request_timeout: -1s}}, problems: [kubelet-value above zero]}
  - {name: show_hidden_metrics_for_version, config: {kubelet: {show_hidden_metrics_for_version: "1.20"}}, problems: ['kubelet-value takes only "1.33"']}
  - {name: shutdown_grace_period, config: {kubelet: {shutdown_grace_period: 1ms}}, problems: [kubelet-value at least 1s]}
  - {name: shutdown_grace_period_critical_pods, config: {kubelet: {shutdown_grace_period_critical_pods: -1s}}, problems: [kubelet-value at least 1s]}
  - {name: static_pod_url, config: {kubelet: {static_pod_url: "ftp://a.test"}}, problems: [kubelet-value http or https URL]}
  - {name: sync_frequency, config: {kubelet: {sync_frequency: -1s}}, problems: [kubelet-value above zero]}
  - {name: system_reserved, config: {kubelet: {system_reserved: {cpu: "-1"}}}, problems: [kubelet-value is negative]}
  - {name: tls_min_version, config: {kubelet: {tls_min_version: "1.2"}}, problems: ['kubelet-value is not "VersionTLS10"']}
  - {name: topology_manager_policy, config: {kubelet: {topology_manager_policy: strict}}, problems: ['kubelet-value is not "none"']}
  - {name: topology_manager_scope, config: {kubelet: {topology_manager_scope: node}}, problems: ['kubelet-value is not "container"']}
  - {name: tracing.endpoint, config: {kubelet: {tracing: {endpoint: "https://a.test"}}}, problems: [kubelet-value is not a gRPC target]}
  - {name: tracing.sampling_rate_per_million, config: {kubelet: {tracing: {sampling_rate_per_million: 1000001}}}, problems: [kubelet-value from 0 to 1000000]}
  - {name: user_namespaces.ids_per_pod, config: {kubelet: {user_namespaces: {ids_per_pod: 1000}}}, problems: [kubelet-value multiple of 65536]}
  - {name: volume_plugin_dir, config: {kubelet: {volume_plugin_dir: plugins}}, problems: [kubelet-trap is relative]}
  - {name: image_minimum_gc_age, config: {kubelet: {image_minimum_gc_age: -1s}}, problems: [kubelet-value at least 0s]}
  - {name: cluster_domain, config: {kubelet: {cluster_domain: a_b}}, problems: [kubelet-value is not a DNS name, node-broken The cluster's DNS]}
  - {name: cpu_cfs_quota_period, config: {kubelet: {cpu_cfs_quota_period: 2s}}, problems: [kubelet-value from 1ms to 1s, kubelet-gate-needed CustomCPUCFSQuotaPeriod]}
  - {name: cpu_manager_policy_options, config: {kubelet: {cpu_manager_policy_options: {full-pcpus-only: "yes"}}}, problems: ['kubelet-value is not "true"', kubelet-combination Options need]}
  - {name: crash_loop_back_off, config: {kubelet: {crash_loop_back_off: {max_container_restart_period: 1h}}}, problems: [kubelet-value from 1s to 5m0s, kubelet-gate-needed KubeletCrashLoopBackOffMax]}
  - {name: eviction_soft, config: {kubelet: {eviction_soft: {memory.available: "0"}}}, problems: [kubelet-value must be above zero, kubelet-combination no grace period, setting-lost is below]}
  - {name: feature_gates, config: {kubelet: {feature_gates: {Nope: true}}}, problems: [kubelet-gate no feature gate]}
  - {name: image_pull_credentials_verification_policy, config: {kubelet: {image_pull_credentials_verification_policy: Never}}, problems: ['kubelet-value is not "NeverVerify"', kubelet-gate-needed KubeletEnsureSecretPulledImages]}
  - {name: memory_reservation_policy, config: {kubernetes_version: 1.36.0, kubelet: {memory_reservation_policy: Tiered}}, problems: ['kubelet-value is not "None"']}
  - {name: memory_throttling_factor, config: {kubelet: {memory_throttling_factor: 2}}, problems: [kubelet-value at most 1, kubelet-gate-needed MemoryQoS]}
  - {name: preloaded_images_verification_allowlist, config: {kubelet: {preloaded_images_verification_allowlist: ["a:1"]}}, problems: [kubelet-value without tag, kubelet-gate-needed, kubelet-combination NeverVerifyAllowlistedImages]}
  - {name: qos_reserved, config: {kubelet: {qos_reserved: {memory: 1Gi}}}, problems: [kubelet-value whole percentage, kubelet-gate-needed QOSReserved]}
  - {name: reserved_memory, config: {kubelet: {reserved_memory: [{numa_node: 0, limits: {cpu: "1"}}]}}, problems: [kubelet-value on a NUMA node, setting-lost applies only]}
  - {name: static_pod_path, config: {kubelet: {static_pod_path: pods}}, problems: [kubelet-trap is relative, kubelet-managed]}
  - {name: tls files, config: {kubelet: {tls_cert_file: a.crt, tls_private_key_file: a.key}}, problems: [kubelet-trap a.crt, kubelet-trap a.key]}
  - {name: tls_cipher_suites, config: {kubelet: {tls_cipher_suites: [AES128]}}, problems: [kubelet-value cipher suite names, kubelet-combination HTTP/2 needs]}
  - {name: tls_curve_preferences, config: {kubernetes_version: 1.37.0, kubelet: {tls_curve_preferences: [0, 29, 29]}}, problems: [kubelet-value only the curves, kubelet-value twice]}
  - {name: topology_manager_policy_options, config: {kubelet: {topology_manager_policy: restricted, topology_manager_policy_options: {max-allowable-numa-nodes: "4"}}}, problems: [kubelet-value from 8]}
  - {name: a negative period switches volume statistics off, config: {kubelet: {volume_stats_agg_period: -1s}}}

  - {name: shutdown periods, config: {kubelet: {shutdown_grace_period: 10s, shutdown_grace_period_critical_pods: 20s}}, problems: [kubelet-combination cannot be longer]}
  - {name: verbosity by file in JSON, config: {kubelet: {logging: {format: json, vmodule: [{file_pattern: a, verbosity: 1}]}}}, problems: [kubelet-combination only with text logs]}
  - {name: static CPUs without a reservation, config: {kubelet: {cpu_manager_policy: static}}, problems: [kubelet-combination some CPU reserved]}
  - {name: static CPUs, config: {kubelet: {cpu_manager_policy: static, kube_reserved: {cpu: 100m}, cpu_manager_policy_options: {full-pcpus-only: "true", strict-cpu-reservation: "true"}}}}
  - {name: static memory that does not add up, config: {kubelet: {memory_manager_policy: Static, reserved_memory: [{limits: {memory: 1Gi}}]}}, problems: [kubelet-combination needs exactly 100Mi]}
  - {name: static memory, config: {kubelet: {memory_manager_policy: Static, kube_reserved: {memory: 924Mi}, reserved_memory: [{numa_node: 0, limits: {memory: 1Gi}}]}}}
  - {name: soft eviction, config: {kubelet: {eviction_soft: {memory.available: 1Gi}, eviction_soft_grace_period: {memory.available: 1m}}}}
  - {name: an enforced reservation, config: {kubelet: {enforce_node_allocatable: [pods, kube-reserved], kube_reserved_cgroup: /runtime, system_cgroups: /system, cgroup_root: /}}}
  - {name: a server certificate, config: {kubelet: {tls_cert_file: /a.crt, tls_private_key_file: /a.key, tls_cipher_suites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]}}}
  - {name: parallel pulls, config: {kubelet: {serialize_image_pulls: false, max_parallel_image_pulls: 4, image_gc_high_threshold_percent: 70, image_gc_low_threshold_percent: 60}}}
  - {name: swap, config: {kubelet: {fail_swap_on: false, memory_swap: {swap_behavior: LimitedSwap}}}}
  - {name: a gate for a setting, config: {kubelet: {feature_gates: {KubeletCrashLoopBackOffMax: true}, crash_loop_back_off: {max_container_restart_period: 1m}}}}
  - {name: a gate by its stage, config: {kubelet: {feature_gates: {AllAlpha: true}, crash_loop_back_off: {max_container_restart_period: 1m}}}}
  - {name: a lock file, config: {kubelet: {flags: [--exit-on-lock-contention, --lock-file=/run/a]}}}
  - name: gates that are off in the oldest version
    config:
      kubernetes_version: 1.29.4
      kubelet:
        feature_gates: {GracefulNodeShutdown: false, RotateKubeletServerCertificate: false}
        image_maximum_gc_age: 1h
        memory_swap: {swap_behavior: UnlimitedSwap}
        enable_system_log_query: true
        server_tls_bootstrap: true
        shutdown_grace_period: 1m
        shutdown_grace_period_critical_pods: 10s
        logging: {options: {json: {split_stream: true}}}
    problems:
      - kubelet-gate-needed ImageMaximumGCAge
      - kubelet-gate-needed NodeSwap
      - kubelet-gate-needed NodeLogQuery
      - kubelet-gate-needed RotateKubeletServerCertificate
      - kubelet-trap approve
      - kubelet-gate-needed shutdown_grace_period =
      - kubelet-gate-needed shutdown_grace_period_critical_pods =
      - kubelet-gate-needed LoggingAlphaOptions
  - name: more gates that are off
    config:
      kubernetes_version: 1.32.3
      kubelet:
        feature_gates: {GracefulNodeShutdownBasedOnPodPriority: false, KubeletTracing: false}
        shutdown_grace_period_by_pod_priority: [{priority: 1, shutdown_grace_period_seconds: 1}]
        tracing: {endpoint: "a.test:4317", sampling_rate_per_million: 1}
        logging: {options: {text: {split_stream: true, info_buffer_size: 1Mi}, json: {info_buffer_size: 1Mi}}}
    problems:
      - kubelet-gate-needed GracefulNodeShutdownBasedOnPodPriority
      - kubelet-gate-needed tracing.endpoint
      - kubelet-gate-needed tracing.sampling_rate_per_million
      - kubelet-gate-needed text.split_stream
      - kubelet-gate-needed text.info_buffer_size
      - kubelet-gate-needed json.info_buffer_size
  - {name: tiered memory without its gate, config: {kubernetes_version: 1.36.0, kubelet: {feature_gates: {MemoryQoS: false}, memory_reservation_policy: TieredReservation}}, problems: [kubelet-gate-needed MemoryQoS]}
  - {name: the memory manager without its gate, config: {kubernetes_version: 1.29.4, kubelet: {feature_gates: {MemoryManager: false}, memory_manager_policy: Static}}, problems: [kubelet-gate-needed MemoryManager]}
