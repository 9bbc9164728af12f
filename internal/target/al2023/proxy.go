package al2023

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/hostos"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/node"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/setting"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/unit"
)

// checkProxyCA reports a CA that comes too late for the proxy. nodeadm asks EC2 for the node's name through that
// (nodeadm/internal/api/status.go), in a unit that is ordered before cloud-init (nodeadm-config.service).
// It is advice, since the CA may be for something else.
func (b *builder) checkProxyCA() {
	proxy, ca := b.ownVariable("HTTPS_PROXY", "https_proxy"), b.firstCA()
	if proxy == nil || ca == nil || len(b.ownCalls) > 0 {
		return
	}
	usesInstanceID := b.Set.Value(name, "featureGates", "InstanceIdNodeName")
	endpoint := b.Set.Value(node.Cluster, "endpoint")
	if usesInstanceID.IsTrue() || usesInstanceID.IsUnknown() || b.Set.MaySetUnder(unit.Environment) || b.MayChangeMore() {
		return
	}
	var bypass string
	if e := b.ownVariable("NO_PROXY", "no_proxy"); e != nil {
		if e.Value.IsUnknown() {
			return
		}
		bypass = e.Value.Text
	}
	if !bypassesEC2(bypass, endpoint.Text) {
		b.Problems.Add(problem.ProxyBypass, proxy.At, "nodeadm calls EC2 through this proxy before the CA of %s is installed. If the proxy signs with that CA, the call fails and the node never joins. "+
			"Then add EC2's endpoint, %s, to no_proxy, switch on InstanceIdNodeName in al2023.feature_gates, or put the CA in the image.", ca, ec2Host(cmp.Or(regionOf(endpoint.Text), "REGION")))
	}
}

// ownVariable is the first of some variables that nodeadm gives itself and that is not empty, or nil.
func (b *builder) ownVariable(names ...string) *setting.Entry {
	for _, variable := range names {
		if e := b.Set.Get(unit.Environment, hostos.AllServices, variable); e != nil && !isBlank(e.Value) {
			return e
		}
	}
	return nil
}

// firstCA is where the user data first adds to the trust store, or nil.
func (b *builder) firstCA() *problem.Path {
	for _, e := range b.Set.Under(node.Files) {
		if path.Dir(e.Leaf()) == b.Image.Trust.Dir {
			return e.At
		}
	}
	if changes := b.Timeline.Changes(b.Image.Trust.Dir + "/"); len(changes) > 0 {
		return changes[0].At
	}
	return nil
}

var regionName = regexp.MustCompile(`\b[a-z]{2,4}(?:-[a-z]+)+-\d\b`)

func regionOf(endpoint string) string {
	if u, err := url.Parse(endpoint); err == nil {
		return regionName.FindString(u.Host)
	}
	return ""
}

func ec2Host(region string) string {
	if strings.HasPrefix(region, "cn-") {
		return "ec2." + region + ".amazonaws.com.cn"
	}
	return "ec2." + region + ".amazonaws.com"
}

// bypassesEC2 reports whether no_proxy covers EC2 in the cluster's region. Where that is not known, any region will do.
func bypassesEC2(noProxy, endpoint string) bool {
	regions := []string{regionOf(endpoint)}
	if regions[0] == "" {
		regions = append(regionName.FindAllString(noProxy, -1), "any", "cn-any")
	}
	proxyFor := (&httpproxy.Config{HTTPSProxy: "proxy.invalid", NoProxy: noProxy}).ProxyFunc()
	return slices.ContainsFunc(regions, func(region string) bool {
		through, err := proxyFor(&url.URL{Scheme: "https", Host: ec2Host(region)})
		return err == nil && through == nil
	})
}
