# The rules that hold for inputs alone, by a piece of their message, and why.
"The registry_auth block for this registry needs": containerd takes half a login in a config
"The API server refuses a node that repeats": the repeat is not rendered
"Set override_path": the URL is rendered as Bottlerocket needs it
"Only containerd 2 reads": the key is left out
"The token expires": only token_ttl can say how long a token lasts
"needs its patch number": it is about kubernetes_version
"None of these is the hash": it compares two inputs, and the data has only one of them
"Without the key, kubeadm init makes another CA": the same
"This key does not belong": the same
"there can be no second control plane": the same
"may not get this soft limit": the same
"Unless the host's own config has": the provider adds the key that this needs
"against the kubelet's systemd driver": the provider completes the config
"Set service_cidr. Without it": an existing call gets the same advice as kubelet-trap
"This is not a proxy's URL": the variable may be meant for a program with other rules
"nodeadm keeps the kubelet's whole command line": an existing drop-in is read for its flags
"Leave this line of a hardening baseline out": only a file block is loaded for the user, and an existing file is outranked
"is not an address or a DNS name": a program on the node may fill in an existing template
"kubeadm ignores a ClusterConfiguration": an existing config is often shared by every role
"makes config_path": it compares two inputs
"so Linux could not run it": a script block runs the file
"This folder has the packages of": it compares two inputs
"is not a URL such as https://mirror": existing data has no such setting
"YAML turns this into the number": the provider writes the number in quotes
"open the kubelet's read-only port": the provider has closed it
"always adds /v2 to an endpoint": registries.yaml has no override_path
"Every user on the node could read the token": the modes of existing files are not judged
each IP family of cluster.pod_cidr: An agent gets the ranges from its server, so they are not rendered.
