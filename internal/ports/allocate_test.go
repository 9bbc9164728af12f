package ports_test

import (
	"fmt"
	"slices"
	"strings"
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
		var held ports.State
		for range 10 {
			pool.Slots = rapid.Int64Range(1, 3).Draw(t, "slots")
			pool.To += 200 * (pool.Slots - 1)
			pool.From -= rapid.Int64Range(0, 5).Draw(t, "wider")
			var problems problem.List
			next := pool.Allocate(held, rapid.SliceOfN(rapid.StringMatching("[a-l]"), 0, 12).Draw(t, "tenants"), &problems)
			seen := map[ports.Port]bool{}
			for name, tenant := range next.Tenants {
				old, wasHeld := held.Tenants[name]
				hasMoved := wasHeld && old != tenant
				if hasMoved || problems.Failed() {
					t.Fatalf("%s moved from %v to %v: %v", name, old, tenant, problems.All())
				}
				for i := range int64(len(tenant)) * pool.Slots {
					n := tenant[i%4] + i/4*next.Step
					port := ports.Port{Number: n, Protocol: ports.Roles[i%4].Protocol}
					inside := slices.ContainsFunc(ports.InsideNode, func(l ports.Listener) bool { return l.Port == port })
					if seen[port] || n == 10248 || n < pool.From || n > pool.To || pool.Excluded[port] || inside {
						t.Fatalf("%s has %s", name, port)
					}
					seen[port] = true
				}
			}
			held = next
		}
	})
}

func TestRefusals(t *testing.T) {
	held := ports.State{Tenants: map[string]ports.Tenant{"alice": {20000, 20001, 20002, 20003}}}
	for want, pool := range map[string]ports.Pool{
		`has no ports for "bob"`:                              {From: 20000, To: 20006},
		`no room for 2 slots`:                                 {From: 20000, To: 20004, Slots: 2},
		`port 20000/tcp (api_server) from the tenant "alice"`: {From: 20001, To: 21000},
		`port 20003/udp (flannel) from the tenant "alice"`:    {From: 20000, To: 21000, Excluded: map[ports.Port]bool{{Number: 20003, Protocol: ports.UDP}: true}},
	} {
		var problems problem.List
		pool.Allocate(held, []string{"alice", "bob"}, &problems)
		testkit.Expect(t, pipeline.Result{Problems: problems.All()}, "port-allocation "+want)
	}
}

func TestALeavingTenantsPortsGoLast(t *testing.T) {
	pool, state := ports.Pool{From: 20000, To: 20015}, ports.State{}
	for _, apply := range []struct{ tenants, newest, want string }{
		{"alice bob", "bob", "[20004 20005 20006 20007]"},
		{"alice", "alice", "[20000 20001 20002 20003]"},
		{"carol", "carol", "[20008 20009 20010 20011]"},
		{"carol dave", "dave", "[20012 20013 20014 20015]"},
		{"carol dave erin", "erin", "[20004 20005 20006 20007]"}, // bob left first
	} {
		state = pool.Allocate(state, strings.Fields(apply.tenants), &problem.List{})
		testkit.Equal(t, "the ports of "+apply.newest, fmt.Sprint(state.Tenants[apply.newest]), apply.want)
	}
	testkit.Equal(t, "the freed ports", state.Freed, []int64{20000, 20001, 20002, 20003})
}

func TestTheStepStaysWhileItFits(t *testing.T) {
	var names []string
	for i := range 30 {
		names = append(names, fmt.Sprint("tenant-", i))
	}
	one := (&ports.Pool{From: 20000, To: 20999}).Allocate(ports.State{}, names, &problem.List{})
	two := (&ports.Pool{From: 20000, To: 20999, Slots: 2}).Allocate(one, names, &problem.List{})
	wider := (&ports.Pool{From: 20000, To: 29999, Slots: 2}).Allocate(two, names, &problem.List{})
	testkit.Equal(t, "the steps", []int64{one.Step, two.Step, wider.Step}, []int64{0, 500, 500})
	testkit.Equal(t, "the tenants", wider.Tenants, one.Tenants)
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
