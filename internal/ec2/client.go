// Package ec2 makes the provider's only network calls.
package ec2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
)

// Options are the provider's AWS settings. Only Timeout is needed.
type Options struct {
	Region, Profile, Endpoint        string
	RoleARN, SessionName, ExternalID string
	Timeout                          time.Duration
	// MaxBackoff is the longest wait between attempts. Zero means ten seconds.
	MaxBackoff time.Duration
}

// Client looks for credentials when it is first used.
type Client struct {
	options Options
	// The SDK's client is kept behind closures. Once it is reachable from an interface value, the
	// linker must keep all of EC2's operations, which triples the binary.
	connect func() (*calls, error)
}

type calls struct {
	region      string
	credentials aws.CredentialsProvider
	versions    func(context.Context, *sdk.DescribeLaunchTemplateVersionsInput) (*sdk.DescribeLaunchTemplateVersionsOutput, error)
	types       func(context.Context, *sdk.DescribeInstanceTypesInput) (*sdk.DescribeInstanceTypesOutput, error)
}

// New makes a client without touching the network or any file.
func New(o Options) *Client {
	return &Client{options: o, connect: sync.OnceValues(func() (*calls, error) { return connect(o) })}
}

func connect(o Options) (*calls, error) {
	cfg, err := config.LoadDefaultConfig(context.Background(), config.WithRegion(o.Region), config.WithSharedConfigProfile(o.Profile),
		config.WithRetryer(func() aws.Retryer {
			// Hundreds of node groups are throttled together, so the deadline ends the retries, not a shared budget.
			return recorder{retry.NewStandard(func(r *retry.StandardOptions) {
				r.MaxAttempts, r.MaxBackoff, r.RateLimiter = 12, cmp.Or(o.MaxBackoff, 10*time.Second), ratelimit.None
			})}
		}))
	if err != nil {
		return nil, explained("The AWS settings cannot be loaded: %v.", err)
	}
	if cfg.Region == "" {
		return nil, explained("No AWS region is set. Set region in the provider block, or AWS_REGION.")
	}
	if o.Endpoint != "" {
		cfg.BaseEndpoint = &o.Endpoint
	}
	if o.RoleARN != "" {
		cfg.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), o.RoleARN, func(role *stscreds.AssumeRoleOptions) {
			role.RoleSessionName = cmp.Or(o.SessionName, "terraform-provider-nodeconfig")
			if o.ExternalID != "" {
				role.ExternalID = &o.ExternalID
			}
		}))
	}
	client := sdk.NewFromConfig(cfg)
	return &calls{
		region: cfg.Region, credentials: cfg.Credentials,
		versions: func(ctx context.Context, in *sdk.DescribeLaunchTemplateVersionsInput) (*sdk.DescribeLaunchTemplateVersionsOutput, error) {
			return client.DescribeLaunchTemplateVersions(ctx, in)
		},
		types: func(ctx context.Context, in *sdk.DescribeInstanceTypesInput) (*sdk.DescribeInstanceTypesOutput, error) {
			return client.DescribeInstanceTypes(ctx, in)
		},
	}, nil
}

// message is an error in whole sentences, for a diagnostic.
type message string

func (m message) Error() string { return string(m) }

func explained(format string, args ...any) error { return message(fmt.Sprintf(format, args...)) }

// call runs the requests of one data source under the deadline, and explains a failure.
// subject names what was looked for.
func (c *Client) call(ctx context.Context, action, subject string, requests func(context.Context, *calls) error) error {
	api, err := c.connect()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	ctx, last := withLastError(ctx)
	_, err = api.credentials.Retrieve(ctx)
	if err == nil {
		err = requests(ctx, api)
	} else if _, refused := errors.AsType[smithy.APIError](err); refused && c.options.RoleARN != "" {
		action = "sts:AssumeRole on " + c.options.RoleARN
	} else if ctx.Err() == nil {
		return explained("No AWS credentials were found. Set them as for the AWS CLI, or set profile in the provider block. The last error was: %v.", err)
	}
	answer, answered := errors.AsType[smithy.APIError](err)
	if _, own := errors.AsType[message](err); err == nil || own {
		return err
	}
	switch {
	case ctx.Err() != nil && last.Load() != nil:
		return explained("%s kept failing for %s. The last error was: %s. If that may pass, raise timeout in the provider block.", action, c.options.Timeout, describe(*last.Load()))
	case ctx.Err() != nil:
		return explained("%s got no answer in %s. AWS may be unreachable. Raise timeout in the provider block to wait longer.", action, c.options.Timeout)
	case !answered:
		return explained("%s failed: %v.", action, err)
	case answer.ErrorCode() == "UnauthorizedOperation" || strings.HasPrefix(answer.ErrorCode(), "AccessDenied"):
		return explained("AWS denied access. Allow the IAM action %s for these credentials.", action)
	case strings.Contains(answer.ErrorCode(), "NotFound"):
		return explained("%s was not found in %s. Check the name, the version, the region and the account.", subject, api.region)
	case answer.ErrorCode() == "RequestLimitExceeded" || answer.ErrorCode() == "Throttling":
		return explained("AWS kept throttling %s: %s. Try again, or lower -parallelism.", action, describe(err))
	}
	return explained("AWS refused %s in %s: %s.", action, api.region, describe(err))
}

// describe gives AWS's own words and code, without the SDK's wrapping.
func describe(err error) string {
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		return fmt.Sprintf("%s (%s)", strings.TrimSuffix(answer.ErrorMessage(), "."), answer.ErrorCode())
	}
	return err.Error()
}
