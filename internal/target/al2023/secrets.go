package al2023

import (
	"slices"
	"strings"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/eks"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/secret"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
)

// inTheOpen is why no secret goes into a NodeConfig (nodeadm/cmd/nodeadm/init/init.go and nodeadm/internal/cli/config.go).
const inTheOpen = "nodeadm prints its NodeConfig to the console and the journal, and writes it where every user can read it."

// beforeFiles are the services that have started, or have run, by the time that cloud-init writes a file.
var beforeFiles = []string{hostos.AllServices, "cloud-config", "cloud-final", "cloud-init", "cloud-init-local", "nodeadm-config"}

func isForNodeadm(variable *setting.Entry) bool { return slices.Contains(beforeFiles, variable.Key[1]) }

func isCarriedApart(variable *setting.Entry) bool { return !isForNodeadm(variable) }

// variables lists some of the pending ones.
func (b *builder) variables(wanted func(*setting.Entry) bool) []*setting.Entry {
	return slices.DeleteFunc(b.Set.Pending(unit.Environment), func(e *setting.Entry) bool { return !wanted(e) })
}

// checkSecrets reports each secret that is in a NodeConfig.
func (b *builder) checkSecrets() {
	exposed := problem.Doubt{Code: problem.SecretExposed}
	for _, e := range b.runtime.Secrets() {
		if !b.runtime.IsCarriedApart(e) {
			e.Report(b.Problems, exposed, inTheOpen+" Take this login out of it, and give it as runtime.registry_auth, which goes in a private file.")
		}
	}
	for _, e := range b.Set.Under(unit.Environment) {
		isInNodeConfig := e.Source == nodeConfigSource || isForNodeadm(e)
		if !isInNodeConfig || !unit.HoldsSecret(e) {
			continue
		}
		if isForNodeadm(e) {
			e.Report(b.Problems, exposed, inTheOpen+" This has a secret, and is needed before any private file is there. Use a proxy without a login, and give any other secret to a single service.")
		} else {
			e.Report(b.Problems, exposed, inTheOpen+" Take this secret out of it, and give it in al2023.environment, which goes in a private file.")
		}
	}
	if e := b.Set.Get(specKey("process", "env")...); e != nil && secret.IsIn(strings.Join(e.Value.Texts(), "\n")) {
		e.Report(b.Problems, exposed, inTheOpen+" Give pods this secret by a Secret of the cluster.")
	}
	eks.CheckKubeletSecrets(b.Node)
	if e := b.Set.Get(unit.Environment, b.Image.Kubelet, flagsVariable); e != nil && e.IsPending() {
		e.Report(b.Problems, problem.KubeletManaged, "nodeadm keeps the kubelet's whole command line in this variable. Use kubelet.flags.")
	}
}

const (
	// nodeConfigSource is the Source of the variables that an existing NodeConfig has.
	nodeConfigSource = "NodeConfig"
	flagsVariable    = "NODEADM_KUBELET_ARGS"
)
