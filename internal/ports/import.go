package ports

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// ParseAllocation reads an import id: jsonencode of the ports output, or name=api_server,etcd,kubelet,flannel
// for each tenant with semicolons between them.
func ParseAllocation(id string) (map[string]Tenant, error) {
	byRole := map[string]map[string]int64{}
	if strings.HasPrefix(strings.TrimSpace(id), "{") {
		if err := json.Unmarshal([]byte(id), &byRole); err != nil {
			return nil, fmt.Errorf("it is not the JSON of a ports output: %w", err)
		}
	} else {
		for item := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(id), ";"), ";") {
			name, list, _ := strings.Cut(strings.TrimSpace(item), "=")
			name = strings.TrimSpace(name)
			numbers := strings.Split(list, ",")
			if name == "" || byRole[name] != nil || len(numbers) != len(Roles) {
				return nil, errors.New("each tenant must come once, as name=api_server,etcd,kubelet,flannel, with semicolons between tenants")
			}
			byRole[name] = map[string]int64{}
			for i, role := range Roles {
				byRole[name][role.Name], _ = strconv.ParseInt(strings.TrimSpace(numbers[i]), 10, 64)
			}
		}
	}
	out, owners := map[string]Tenant{}, map[Port]string{}
	for _, name := range slices.Sorted(maps.Keys(byRole)) {
		var tenant Tenant
		for i, role := range Roles {
			port := Port{byRole[name][role.Name], role.Protocol}
			if port.Number < Unprivileged || port.Number > 65535 {
				return nil, fmt.Errorf("the %s port of %q is not a number from %d to 65535", role.Name, name, Unprivileged)
			}
			if owner, used := owners[port]; used {
				return nil, fmt.Errorf("port %s is given to both %q and %q", port, owner, name)
			}
			tenant[i], owners[port] = port.Number, name
		}
		out[name] = tenant
	}
	return out, nil
}
