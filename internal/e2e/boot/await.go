//go:build linux

package boot

import (
	"testing"
	"time"
)

// patience is how long anything may take. It is short in the default run, so that a few failures do not use up CI's time.
func patience() time.Duration {
	if WithQEMU || WithLong || WithPodman {
		return 15 * time.Minute
	}
	return 4 * time.Minute
}

// Await fails the test, with the last error, unless try comes to succeed.
func Await(t testing.TB, what string, try func() error) {
	t.Helper()
	deadline := time.Now().Add(patience())
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s: %v", what, err)
		}
		time.Sleep(time.Second)
	}
}
