package ports_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/pipeline"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ports"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestNoChangeMovesATenant(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		pool := ports.Pool{From: 10230, To: 10290}
		pool.Exclude("10240-10243/udp")
		pool.Exclude("10235")
		var held map[string]ports.Tenant
		for range 10 {
			pool.From -= rapid.Int64Range(0, 5).Draw(t, "wider")
			var problems problem.List
			next := pool.Allocate(held, rapid.SliceOfN(rapid.StringMatching("[a-l]"), 0, 12).Draw(t, "tenants"), &problems)
			seen := map[int64]bool{10248: true}
			for name, tenant := range next {
				old, wasHeld := held[name]
				hasMoved := wasHeld && old != tenant
				if hasMoved || problems.Failed() {
					t.Fatalf("%s moved from %v to %v: %v", name, old, tenant, problems.All())
				}
				for i, n := range tenant {
					port := ports.Port{Number: n, Protocol: ports.Roles[i].Protocol}
					inside := slices.ContainsFunc(ports.InsideNode, func(l ports.Listener) bool { return l.Port == port })
					if seen[n] || n < pool.From || n > pool.To || pool.Excluded[port] || inside {
						t.Fatalf("%s has %s", name, port)
					}
					seen[n] = true
				}
			}
			held = next
		}
	})
}

func TestRefusals(t *testing.T) {
	held := map[string]ports.Tenant{"alice": {20000, 20001, 20002, 20003}}
	for want, pool := range map[string]ports.Pool{
		`has no ports for "bob"`:                              {From: 20000, To: 20006},
		`port 20000/tcp (api_server) from the tenant "alice"`: {From: 20001, To: 21000},
		`port 20003/udp (flannel) from the tenant "alice"`:    {From: 20000, To: 21000, Excluded: map[ports.Port]bool{{Number: 20003, Protocol: ports.UDP}: true}},
	} {
		var problems problem.List
		pool.Allocate(held, []string{"alice", "bob"}, &problems)
		testkit.Expect(t, pipeline.Result{Problems: problems.All()}, "port-allocation "+want)
	}
}

func TestALeavingTenantsPortsGoLast(t *testing.T) {
	pool := ports.Pool{From: 20000, To: 20007}
	got := pool.Allocate(map[string]ports.Tenant{"alice": {20000, 20001, 20002, 20003}}, []string{"bob", "carol"}, &problem.List{})
	if fmt.Sprint(got) != "map[bob:[20004 20005 20006 20007] carol:[20000 20001 20002 20003]]" {
		t.Error(got)
	}
}

func TestImportIDs(t *testing.T) {
	for id, want := range map[string]string{
		"a=2001,2002,2003,2001; b=3001,3002,3003,3004":                                "map[a:[2001 2002 2003 2001] b:[3001 3002 3003 3004]]",
		`{"a": {"api_server": 2001, "etcd": 2002, "kubelet": 2003, "flannel": 2004}}`: "map[a:[2001 2002 2003 2004]]",
		"a=2001,2002,2003":            "each tenant must come once",
		"a=2001,2001,2003,2004":       "2001/tcp is given to both",
		`{"a": {"api_server": 2001}}`: "the etcd port",
	} {
		got, err := ports.ParseAllocation(id)
		testkit.Contains(t, fmt.Sprint(got, err), want)
	}
}

func TestOnlyOfferedPortsAreWarnedAbout(t *testing.T) {
	for excluded, want := range map[string][]string{"30000-60999": nil, "30000-39999": {"port-shared-range port 40000"}} {
		var problems problem.List
		pool := ports.Pool{From: 20000, To: 65535}
		pool.Exclude(excluded)
		pool.CheckShared(&problems)
		testkit.Expect(t, pipeline.Result{Problems: problems.All()}, want...)
	}
}
