base:
  target: windows
  kubernetes_version: "1.34"
x:
  - &cluster {name: prod, endpoint: "https://a.test", certificate_authority: CA_PEM, service_cidr: 172.20.0.0/16}
  - &script |
    <powershell>
    # & Start-EKSBootstrap.ps1 in a comment
    [string]$Dir = "$env:ProgramFiles\Amazon\EKS"
    [string]$File = "$Dir\Start-EKSBootstrap.ps1"
    if ($true) { Write-Host "a $(Get-Date) 'b'" }
    & $File -EKSClusterName prod `
      -kubeletextra '--node-labels="a=1" --max-pods=20' 3>&1 4>&1
    $LastError = if ($?) { 0 } else { $Error[0].Exception.HResult }
    </powershell>
    <persist>true</persist>
cases:
  - name: the call
    config: {cluster: *cluster, labels: {a: b}, kubelet: {max_pods: 9, eviction_hard: {memory.available: 1Gi}}, windows: {excluded_snat_cidrs: [10.0.0.0/8, 10.1.0.0/16]}}
    rendered: ["<powershell>\n& ", "-EKSClusterName 'prod'", "-ServiceCIDR '172.20.0.0/16'", "'10.0.0.0/8','10.1.0.0/16'", "imagefs.available<15%,memory.available<1Gi", --max-pods=9, --node-labels=a=b, "</powershell>"]
  - {name: no service range, config: {cluster: {<<: *cluster, service_cidr: null}}, problems: [value-missing service_cidr]}
  - {name: IPv6, config: {cluster: {<<: *cluster, service_cidr: "fd00::/108"}}, problems: [unsupported IPv6]}
  - name: Linux only
    config: {cluster: *cluster, sysctls: {vm.swappiness: 1}, gzip: true, runtime: {snapshotter: a}, kubelet: {cpu_cfs_quota: false, shutdown_grace_period: 1m, eviction_hard: {nodefs.inodesFree: 5%}}}
    problems: [unsupported sysctls, unsupported gzip, unsupported snapshotter, unsupported cpu_cfs_quota, unsupported only as flags, kubelet-value inodesFree]
  - {name: a Linux path, config: {cluster: *cluster, file: [{path: /etc/a, content: a}]}, problems: [value-unusable Windows path]}
  - {name: a restart before the kubelet, config: {cluster: *cluster, script: [{content: "if ($a) { restart-computer -Force }"}]}, problems: [host-trap runs user data once]}
  - {name: a restart after it, config: {cluster: *cluster, script: [{content: Restart-Computer, phase: after_kubelet}]}}
  - {name: a bash script, config: {cluster: *cluster, script: [{content: "#!/bin/bash\n"}]}, problems: [value-invalid PowerShell]}
  - {name: a backslash in a flag, config: {cluster: *cluster, kubelet: {flags: ['--root-dir=D:\kubelet']}}, rendered: ['D:\kubelet']}

  - {name: nothing to add, config: {existing_user_data: *script, labels: {a: "1"}}, unchanged: true}
  - {name: conflicts, config: {existing_user_data: *script, kubelet: {max_pods: 21}, cluster: {name: b}}, problems: [conflict cluster.name, conflict line 6]}
  - name: one call is kept
    config: {existing_user_data: *script, labels: {b: "2"}, cluster: {service_cidr: 10.0.0.0/16}, script: [{content: before}, {content: after, phase: after_kubelet}]}
    rendered: ["'before\n'", "-kubeletextra '--node-labels=a=1 --max-pods=20 --node-labels=b=2' -ServiceCIDR '10.0.0.0/16' 3>&1", $LastError, "'after\n'", "</powershell>\n<persist>"]
  - {name: computed flags, config: {labels: {b: "2"}, existing_user_data: "<powershell>\n& 'Start-EKSBootstrap.ps1' a -KubeletExtraArgs \"--v=$n\"\n</powershell>"}, problems: [existing-computed], rendered: ["(\"--v=$n\" + ' --node-labels=b=2')"]}
  - {name: a bad existing flag, config: {existing_user_data: "<powershell>\n& 'Start-EKSBootstrap.ps1' a -KubeletExtraArgs '--max-pod=1'\n</powershell>"}, problems: [kubelet-flag-unknown]}
  - {name: an unknown parameter, config: {existing_user_data: "<powershell>\n& 'Start-EKSBootstrap.ps1' a -KubeletArgs b\n</powershell>"}, problems: [existing-bootstrap line 2]}
  - {name: no closing tag, config: {existing_user_data: "<powershell>\na\n"}, problems: [unreadable one </powershell>]}
  - {name: an open string, config: {existing_user_data: "<powershell>\n\na 'b\n</powershell>"}, problems: [unreadable line 3]}
  - {name: a last comma, config: {existing_user_data: "a b,\n\n"}, problems: [unreadable not finished]}
  - {name: a last pipe, config: {existing_user_data: "a | # b\n"}, problems: [unreadable not finished]}
  - {name: a last backtick, config: {existing_user_data: "a `\n"}, problems: [unreadable not finished]}
  - {name: a last backtick without a line break, config: {existing_user_data: "a`"}, problems: [unreadable not finished]}
  - {name: lists and pipes over lines, config: {cluster: *cluster, existing_user_data: "a b,\n c |\n % { d }\n{e},{f}\n"}}
  - {name: another format, config: {existing_user_data: "#!/bin/bash\n"}, problems: [unreadable Windows would ignore]}

  - {name: EKS has tags and no call, config: {bootstrapped_by: eks, script: [{content: a}]}, rendered: ["<powershell>", "!Start-EKS"]}
  - {name: EKS writes the call, config: {bootstrapped_by: eks, labels: {a: b}, kubelet: {max_pods: 9}, script: [{content: a, phase: after_kubelet}]}, problems: [unsupported labels, unsupported max_pods, unsupported phase]}
  - {name: Karpenter adds the tags, config: {bootstrapped_by: karpenter, existing_user_data: "<powershell>\na\n</powershell>"}, rendered: ["a\n", "!powershell>"], problems: [existing-rewritten]}
  - {name: fragment, config: {bootstrapped_by: module, cluster: {service_cidr: 10.0.0.0/16}, labels: {a: b}}, fragment: ["-ServiceCIDR '10.0.0.0/16' -KubeletExtraArgs '--node-labels=a=b'"]}

  - {name: scripts run before a last exit, config: {script: [{content: after, phase: after_kubelet}], existing_user_data: "<powershell>\n& 'Start-EKSBootstrap.ps1' a\nif (1) { exit 1 }\nexit $LastError\n</powershell>"}, rendered: [exit 1, "'after\n'", exit $LastError]}
  - {name: a call by a computed path, config: {labels: {a: b}, existing_user_data: "<powershell>\n$f = Join-Path $d x.ps1\n& $f -EKSClusterName a\n</powershell>"}, rendered: ["& $f -EKSClusterName a -KubeletExtraArgs"]}
  - {name: a call through powershell.exe, config: {labels: {a: b}, existing_user_data: "<powershell>\npowershell.exe -NoProfile -File Start-EKSBootstrap.ps1 a\n</powershell>"}, rendered: [".ps1 a -KubeletExtraArgs"]}
  - {name: taints in a variable, config: {taint: [{key: a, effect: NoSchedule}], existing_user_data: "<powershell>\nif (1) { $x = '--register-with-taints=b:NoSchedule' }\n& 'Start-EKSBootstrap.ps1' a -KubeletExtraArgs $x\n</powershell>"}, problems: [existing-computed, conflict taints are worked out]}
  - {name: a space after a backtick, config: {existing_user_data: "a ` \n b"}, problems: [unreadable backtick]}
  - {name: one error for a block, config: {cluster: *cluster, runtime: {registry_mirror: [{registry: a.test, endpoints: [b.test]}]}}, problems: [unsupported containerd]}
  - {name: a bare script beside a tag, config: {bootstrapped_by: eks, cluster: null, existing_user_data: "Write-Host a\n<persist>true</persist>"}, problems: [existing-format outside]}
