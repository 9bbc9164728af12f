package problem

// Code names a check. IDs are public: configurations list them in ignore_checks.
type Code struct {
	ID      string
	Summary string
	Doc     string
	// Warning marks a code that is never given to a certain failure. HasDoubts marks one that a Doubt may make an error.
	Warning, HasDoubts bool
	// Fixed checks cannot be switched off, because there would be nothing to render.
	Fixed bool
}

// Codes lists every check in the order of the docs page.
var Codes []*Code

func add(c Code) *Code {
	Codes = append(Codes, &c)
	return &c
}

func fails(id, summary, doc string) *Code { return add(Code{ID: id, Summary: summary, Doc: doc}) }

func stops(id, summary, doc string) *Code {
	return add(Code{ID: id, Summary: summary, Doc: doc, Fixed: true})
}

func warns(id, summary, doc string) *Code {
	return add(Code{ID: id, Summary: summary, Doc: doc, Warning: true})
}

func doubts(id, summary, doc string) *Code {
	return add(Code{ID: id, Summary: summary, Doc: doc, Warning: true, HasDoubts: true})
}

// Any input.
var (
	ValueMissing  = fails("value-missing", "Missing setting", "The node cannot start without this setting.")
	ValueType     = fails("value-type", "Wrong type of value", "The program that reads the value needs another type.")
	ValueInvalid  = fails("value-invalid", "Invalid value", "The value is outside what its setting takes.")
	ValueUnusable = stops("value-unusable", "Unusable value", "The value cannot be written in the format that has to carry it, or does not select anything that the provider has.")
	KeyUnknown    = fails("key-unknown", "Unknown key", "A NodeConfig, cloud-config, containerd, Bottlerocket, kubeadm, k3s, RKE2, Ignition or Talos key that its reader would drop or fail on, or a layer's key that is not an input.")
	KeyUnchecked  = doubts("key-unchecked", "Key cannot be checked", "A key that is not in the provider's tables, or that works only on a host that has been prepared for it.")
	KeyVersion    = fails("key-version", "Key needs another version", "The key does not exist in the given version of Bottlerocket, containerd, kubeadm or Linux.")
	KernelVersion = doubts("kernel-version", "Linux has dropped this", "A sysctl or a module that only older kernels have, or a number that the measured kernels refuse.")
	Unreadable    = stops("unreadable", "Unreadable document", "Text that is not valid YAML, JSON, TOML, MIME, shell, PowerShell, base64 or gzip.")
	InputTooLarge = stops("input-too-large", "Input past a limit", "A document is larger or deeper than the provider reads.")
	Certificate   = fails("certificate-invalid", "Invalid certificate or key", "Not PEM, not the kind of object needed, or a key that does not belong to its certificate.")
	SecretExposed = doubts("secret-exposed", "Secret would be in the open", "The node's bootstrap logs this value, or writes it where others can read it.")
	SettingLost   = fails("setting-lost", "Setting would have no effect", "A legal value, or a file, that the node would leave without effect.")
	NoEffect      = doubts("no-effect", "Setting has no effect", "The node does not act on a setting of the existing data, may not act on one of yours, or has no need of it.")
	ScriptInvalid = fails("script-invalid", "Script would not run", "A script does not parse, has Windows' line ends, is only a path, or waits for a kubelet that starts after it.")
	ScriptSyntax  = warns("script-syntax", "Script may not run", "A script of the existing data does not parse or cannot be started, or a script is only the path of a file.")
	ScriptBlocks  = warns("script-order", "Script is in the wrong phase", "A script that runs before the kubelet starts it, or one of the existing data waits for it.")
	NodeBroken    = fails("node-broken", "Setting keeps the node from working", "The node would not join, or could not start pods or route their traffic: forwarding off, the pause image out of reach, or an API server that its probes cannot ask.")
	HostTrap      = doubts("host-trap", "Setting may keep pods from working", "Pods run only if the node has something that a stock one lacks.")
	ProxyBypass   = doubts("proxy-bypass", "Address missing from no_proxy", "Traffic that usually must stay local would go to the proxy.")
)

// Versions, targets and size.
var (
	VersionOld   = fails("version-unsupported", "Unsupported Kubernetes version", "The version is older than 1.29, or the target has no image for it.")
	VersionNewer = warns("version-newer", "Kubernetes version is newer than the checks", "The newest known rules are applied, and a name or a value that they lack is only warned about, unless it is a near miss.")
	TalosVersion = warns("talos-version", "Kubernetes version is outside Talos's range", "That release of Talos does not run this Kubernetes. A node that has been upgraded since may.")
	TargetEnded  = warns("target-ended", "Target gets no more images", "AWS no longer publishes images of this operating system.")
	Unsupported  = stops("unsupported", "Target cannot honour this setting", "The target has no way to carry the setting. The message says where it belongs.")
	Overwritten  = fails("overwritten", "Setting would be overwritten", "EKS, Karpenter, terraform-aws-eks or the node's own bootstrap discards or replaces the setting.")
	Displaced    = doubts("may-be-displaced", "Setting may be displaced", "EKS, Karpenter or kube-proxy may set the same thing, and the provider cannot see whether it will.")
	SizeLimit    = fails("size-limit", "User data is too large", "The document is over `size_limit`.")
	SizeHeadroom = doubts("size-headroom", "User data leaves little room", "What EKS, Karpenter or the module adds may take the document over EC2's limit.")
)

// Merging.
var (
	Conflict          = stops("conflict", "Conflicting settings", "Two sources give one setting different values. Remove one, or list the setting in `overrides`.")
	MergeRefused      = stops("merge-refused", "Merging is switched off", "`allow_merge` is false, and there are both existing user data and node settings.")
	OverrideUnused    = warns("override-unused", "Override matches nothing", "An entry of `overrides` names no setting that both sides have.")
	UnsetUnused       = warns("unset-unused", "Nothing to unset", "An entry of `unset` names nothing that an earlier layer sets.")
	ExistingFormat    = fails("existing-format", "Existing user data would not work", "The node would skip, corrupt or fail on part of the existing data.")
	ExistingBootstrap = fails("existing-bootstrap", "Existing user data starts the node wrongly", "A bootstrap call that this target or mode must not have, or whose arguments it would not understand.")
	ExistingShadowed  = warns("existing-shadowed", "Existing user data overrides itself", "One part of the existing data replaces another. The provider uses what the node would.")
	ExistingFlaw      = doubts("existing-flaw", "Part of the existing data is lost", "The node boots, and skips or changes part of the data on the way.")
	ExistingRewritten = warns("existing-rewritten", "Existing user data is written again", "The data would not work as it is, so its bytes change although nothing is added. That replaces the nodes that have it.")
	ExistingComputed  = warns("existing-computed", "Part of the user data cannot be checked", "A script works a value out on the node, or changes a file there.")
)

// The kubelet.
var (
	KubeletField       = fails("kubelet-field-unknown", "Unknown kubelet field", "The kubelet would drop the key.")
	KubeletVersion     = fails("kubelet-field-version", "Kubelet field needs a newer Kubernetes", "The kubelet of `kubernetes_version` would drop the key.")
	KubeletValue       = fails("kubelet-value", "Invalid kubelet value", "The kubelet refuses the value, or starts and then cannot work with it.")
	KubeletCombination = fails("kubelet-combination", "Kubelet settings do not fit together", "Settings that are refused together. One of them may be a default.")
	KubeletGate        = fails("kubelet-gate", "Invalid feature gate", "The gate is unknown, removed, or locked to the other value.")
	KubeletGateNeeded  = fails("kubelet-gate-needed", "Setting needs a feature gate", "The gate for this setting is off.")
	KubeletFlag        = fails("kubelet-flag-unknown", "Unknown kubelet flag", "The kubelet of `kubernetes_version` exits on this flag.")
	KubeletFlagSyntax  = stops("kubelet-flag-syntax", "Malformed kubelet flag", "A stray word, a missing value, or text that cannot survive the node's command line.")
	KubeletManaged     = fails("kubelet-managed", "Setting belongs to the node's bootstrap", "Changing it keeps the node from joining, or from reading the other settings.")
	KubeletUnchecked   = doubts("kubelet-unchecked", "Kubelet setting cannot be checked", "A name, value or rule that may have changed in a Kubernetes newer than the provider's tables.")
	KubeletZero        = warns("kubelet-zero", "Kubelet replaces this value", "The kubelet takes a zero or empty value of the existing data as unset, or an event rate of 0 as 5 a second.")
	KubeletTrap        = doubts("kubelet-trap", "Setting is probably a mistake", "Legal, but rarely meant: a reservation larger than most hosts, another cluster's DNS address, a certificate that nobody approves.")
	QuantityMilli      = warns("quantity-milli", "Quantity is a fraction of a byte", "The existing data has `100m` of memory, a tenth of a byte; `100Mi` was probably meant.")
	ReservedMemory     = warns("max-pods-reserved", "Reserved memory does not follow the pod limit", "`max_pods` is set, and `kube_reserved.memory` stays at the instance type's default.")
	MaxPodsExpression  = fails("max-pods-expression", "Invalid max pods expression", "nodeadm would log the error and use its standard value.")
	CgroupDriver       = fails("cgroup-driver", "Cgroup drivers differ", "The kubelet and containerd must use the same cgroup driver.")
	SysctlGuarded      = fails("sysctl-guarded", "Sysctl is owned by the kubelet", "The kubelet exits on another value, or overwrites it.")
	LabelInvalid       = fails("label-invalid", "Invalid node label", "The key or value is not valid label syntax.")
	LabelReserved      = fails("label-reserved", "Reserved node label", "A kubelet may not put this label on its own node, or the node group or NodePool that it is routed to refuses it.")
	TaintInvalid       = fails("taint-invalid", "Invalid taint", "The key, value or effect is not valid.")
	TaintStartup       = fails("taint-startup", "Start-up taint in a NodePool", "A taint that an agent usually removes is routed to a NodePool, and does not say whether it is a start-up taint.")
	TaintRepeated      = fails("taint-repeated", "Repeated taint", "One list has the same key and effect twice.")
)

// containerd.
var (
	RuntimeCombination = fails("runtime-combination", "Runtime settings do not fit together", "containerd's CRI plugin would fail to load, or could not start pods.")
	LoginExpires       = fails("login-expires", "Login expires", "A token for ECR lasts 12 hours, so it cannot be part of user data.")
	MirrorUnused       = fails("mirror-unused", "Mirror would go unused", "containerd would pull from the origin: it asks the wrong URL, does not read the mirror's file, or has no credentials for it.")
	MirrorTrap         = doubts("mirror-trap", "Mirror may go unused", "Some pulls pass the mirror by, or it works only if it answers at an unusual path or needs no login.")
	RuntimeVersion     = doubts("runtime-version", "Setting depends on the containerd version", "The key or file works only with some releases of containerd, and `containerd_version` does not say which the node has.")
)

// Ports, kubeadm and Usernetes.
var (
	PortRange       = fails("port-range", "Port out of range", "Not 1 to 65535, or under 1024 on a rootless node.")
	PortClash       = fails("port-clash", "Port used twice", "Two listeners on one node or host have the same port and protocol.")
	PortExtraArg    = fails("port-extra-arg", "Port set outside the ports block", "An extra argument or patch would move a listener and leave its probes and clients behind.")
	PortEndpoint    = doubts("port-endpoint", "Endpoint and API server ports differ", "The endpoint is the node's own address with another port than the API server binds.")
	PortShared      = warns("port-shared-range", "Port lies in a shared range", "The kernel or a NodePort service may take the port first.")
	PortAllocation  = stops("port-allocation", "Ports cannot be allocated", "The range is full, or a change would take ports from a tenant.")
	NetworkOverlap  = fails("network-overlap", "Address ranges overlap", "Pod, service and node ranges must be apart.")
	KubeadmRole     = fails("kubeadm-combination", "kubeadm cannot do this", "The setting does not apply to this role, or kubeadm cannot combine it with another.")
	KubeadmSecret   = fails("kubeadm-secret", "Invalid token, key or hash", "A bootstrap token, certificate key or CA hash is malformed, or does not match the CA.")
	KubeadmUnsafe   = fails("kubeadm-unverified", "Join cannot verify the cluster", "Give the CA or its hash, or set `unsafe_skip_ca_verification`.")
	KubeadmExpiring = warns("kubeadm-expiring", "Join relies on something that expires", "A node replaced later would find the token or the uploaded certificates gone.")
	UsernetesNodes  = fails("usernetes-nodes", "Invalid set of nodes", "Repeated hosts, or not exactly one control plane.")
	UsernetesNeeds  = fails("usernetes-needs", "Setting does not work in Usernetes", "A rootless node cannot work with this value.")
	UsernetesJoin   = warns("usernetes-join", "Workers wait for a file", "Without `token` or `shared_dir`, a worker joins only when the control plane's join file is copied to it.")
	AWS             = stops("aws", "AWS request failed", "EC2 refused the request, did not find the object, or did not answer in time.")
)

// The flaws that many rules share.
var (
	Lost       = Flaw{Error: SettingLost, Warning: NoEffect}
	LostZero   = Flaw{Error: SettingLost, Warning: KubeletZero}
	LostMirror = Flaw{Error: MirrorUnused, Warning: MirrorTrap}
	Shadowed   = Flaw{Error: Overwritten, Warning: ExistingShadowed}
	BreaksPods = Flaw{Error: NodeBroken, Warning: HostTrap}
)

// Lookup finds a code by its ID.
func Lookup(id string) *Code {
	for _, c := range Codes {
		if c.ID == id {
			return c
		}
	}
	return nil
}
