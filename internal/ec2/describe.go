package ec2

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/kubelet"
)

// Template is one version of a launch template. UserData is base64.
type Template struct {
	ID, Name, UserData string
	ImageID            *string
	Version            int64
}

// LaunchTemplate reads a version of the template with this id, or else this name.
func (c *Client) LaunchTemplate(ctx context.Context, id, name, version string) (Template, error) {
	var t Template
	version = cmp.Or(version, "$Default")
	in := &sdk.DescribeLaunchTemplateVersionsInput{Versions: []string{version}, LaunchTemplateId: &id}
	if id == "" {
		in.LaunchTemplateId, in.LaunchTemplateName = nil, &name
	}
	subject := fmt.Sprintf("Version %s of the launch template %q", version, id+name)
	err := c.call(ctx, "ec2:DescribeLaunchTemplateVersions", subject, func(ctx context.Context, api *calls) error {
		for seen := (pages{}); ; {
			page, err := api.versions(ctx, in)
			if err != nil {
				return err
			}
			if len(page.LaunchTemplateVersions) > 0 {
				v := page.LaunchTemplateVersions[0]
				t = Template{ID: aws.ToString(v.LaunchTemplateId), Name: aws.ToString(v.LaunchTemplateName), Version: aws.ToInt64(v.VersionNumber)}
				if data := v.LaunchTemplateData; data != nil {
					t.UserData, t.ImageID = aws.ToString(data.UserData), data.ImageId
				}
				return nil
			}
			in.NextToken = page.NextToken
			if more, err := seen.hasNext(in.NextToken); !more {
				return cmp.Or[error](err, &smithy.GenericAPIError{Code: "NotFound"})
			}
		}
	})
	return t, err
}

// EC2 takes this many instance types in one request.
const typesPerRequest = 100

// MaxPods returns the smallest pod limit of the instance types, and kubeReserved for that limit and the most CPUs.
func (c *Client) MaxPods(ctx context.Context, names []string, prefixes, customNetworking bool) (limit int64, reserved map[string]string, err error) {
	var wanted []types.InstanceType
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		wanted = append(wanted, types.InstanceType(name))
	}
	found := map[types.InstanceType]types.InstanceTypeInfo{}
	err = c.call(ctx, "ec2:DescribeInstanceTypes", "An instance type", func(ctx context.Context, api *calls) error {
		for chunk := range slices.Chunk(wanted, typesPerRequest) {
			in, seen := &sdk.DescribeInstanceTypesInput{InstanceTypes: chunk}, pages{}
			for more := true; more; {
				page, err := api.types(ctx, in)
				if err != nil {
					return err
				}
				for _, info := range page.InstanceTypes {
					found[info.InstanceType] = info
				}
				in.NextToken = page.NextToken
				if more, err = seen.hasNext(in.NextToken); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return 0, nil, err
	}
	limit, cpus := math.MaxInt64, int64(0)
	for _, name := range wanted {
		info := found[name]
		if info.NetworkInfo == nil || info.VCpuInfo == nil {
			return 0, nil, explained("The instance type %q is not offered in this region.", name)
		}
		limit, cpus = min(limit, podLimit(info, prefixes, customNetworking)), max(cpus, int64(aws.ToInt32(info.VCpuInfo.DefaultVCpus)))
	}
	return limit, map[string]string{
		"cpu": fmt.Sprintf("%dm", reservedMillicores(cpus)), "memory": fmt.Sprintf("%dMi", kubelet.ReservedMebibytes(limit)), "ephemeral-storage": "1Gi",
	}, nil
}

func podLimit(info types.InstanceTypeInfo, prefixes, customNetworking bool) int64 {
	network := info.NetworkInfo
	interfaces := int64(aws.ToInt32(network.MaximumNetworkInterfaces))
	for _, card := range network.NetworkCards { // the VPC CNI uses only the default card
		if aws.ToInt32(card.NetworkCardIndex) == aws.ToInt32(network.DefaultNetworkCardIndex) {
			interfaces = int64(aws.ToInt32(card.MaximumNetworkInterfaces))
		}
	}
	if customNetworking {
		interfaces--
	}
	addresses := int64(aws.ToInt32(network.Ipv4AddressesPerInterface)) - 1
	if prefixes && info.Hypervisor == types.InstanceTypeHypervisorNitro {
		addresses *= 16
	}
	ceiling := int64(110)
	if aws.ToInt32(info.VCpuInfo.DefaultVCpus) > 30 {
		ceiling = 250
	}
	return min(interfaces*addresses+2, ceiling)
}

// 6% of the first core, 1% of the second, 0.5% of the next two, and 0.25% of the rest.
func reservedMillicores(cpus int64) int64 {
	within := func(from, to int64) int64 { return max(min(cpus, to)-from, 0) }
	return 60*within(0, 1) + 10*within(1, 2) + 5*within(2, 4) + 5*within(4, cpus)/2
}
