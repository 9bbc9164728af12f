base:
  target: al2023
  kubernetes_version: 1.34.3
cases:
  - name: a hybrid node's NodeConfig
    config:
      existing_user_data: &hybrid |
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec:
          cluster: {name: prod, region: us-west-2}
          hybrid:
            ssm: {activationCode: hunter2hunter2hunter2, activationId: a}
    problems: [key-unknown EKS hybrid node]
  - name: a hybrid node's script
    config:
      existing_user_data: |
        #!/bin/bash
        cat >/root/nodeConfig.yaml <<EOF
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec:
          cluster: {name: prod, region: us-west-2}
          hybrid:
            iamRolesAnywhere: {nodeName: a}
        EOF
        nodeadm install 1.34 --credential-provider iam-ra
        nodeadm init -c file:///root/nodeConfig.yaml
    problems: [key-unknown EKS hybrid node]
  - {name: a hybrid node is not kubeadm's, config: {target: kubeadm, existing_user_data: *hybrid}, problems: [unreadable EKS hybrid node]}
  - {name: a hybrid node is not AL2's, config: {target: al2, kubernetes_version: "1.32", ignore_checks: [target-ended], existing_user_data: *hybrid}, problems: [unreadable EKS hybrid node]}
  - {name: a hybrid node is not Bottlerocket's, config: {target: bottlerocket, existing_user_data: *hybrid}, problems: [unreadable EKS hybrid node]}
  - {name: Ignition, config: {target: kubeadm, existing_user_data: &ignition '{"ignition": {"version": "3.4.0"}}'}, problems: ['unreadable with os = "flatcar"']}
  - {name: Ignition under Karpenter, config: {bootstrapped_by: karpenter, existing_user_data: *ignition}, problems: [unreadable Ignition]}
  - {name: Ignition on Windows, config: {target: windows, bootstrapped_by: eks, existing_user_data: *ignition}, problems: [unreadable Ignition]}
  - {name: Butane, config: {target: kubeadm, existing_user_data: "---\r\n# a node\r\nvariant: flatcar\r\nversion: 1.1.0\r\n"}, problems: [unreadable Butane]}
