package ec2

import (
	"context"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// lastError is the last failure of one call's attempts. When the deadline ends them, the SDK reports only that.
type lastError struct{ atomic.Pointer[error] }

type lastErrorKey struct{}

func withLastError(ctx context.Context) (context.Context, *lastError) {
	last := &lastError{}
	return context.WithValue(ctx, lastErrorKey{}, last), last
}

// recorder notes each failure that is tried again.
type recorder struct{ aws.RetryerV2 }

func (r recorder) GetRetryToken(ctx context.Context, failure error) (func(error) error, error) {
	if last, ok := ctx.Value(lastErrorKey{}).(*lastError); ok && ctx.Err() == nil {
		last.Store(&failure)
	}
	return r.RetryerV2.GetRetryToken(ctx, failure)
}

// pages has the tokens that one request has been given.
type pages map[string]bool

// hasNext reports whether a token leads to another page. One that comes again would lead round for ever.
func (seen pages) hasNext(token *string) (bool, error) {
	text := aws.ToString(token)
	if seen[text] {
		return false, explained("EC2 gave the same page token twice, so its answer would never end. Check the endpoint, and any proxy before it.")
	}
	seen[text] = true
	return text != "", nil
}
