//go:build linux

// Package e2e_test hands the provider's output to the programs that consume it.
package e2e_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m, nil) }
