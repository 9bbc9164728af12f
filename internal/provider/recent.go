package provider

import "sync"

// recent remembers the last results of a pure function of a request's bytes. Callers share a result,
// and must not change it. The zero value is ready to use.
type recent[T any] struct {
	mu      sync.Mutex
	entries [32]remembered[T]
	next    int
}

type remembered[T any] struct {
	request string
	result  T
}

// get returns the result for a request, and calls compute if it has none. compute runs without the lock.
func (r *recent[T]) get(request []byte, compute func() T) T {
	if result, found := r.find(request); found {
		return result
	}
	result := compute()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries[r.next] = remembered[T]{request: string(request), result: result}
	r.next = (r.next + 1) % len(r.entries)
	return result
}

func (r *recent[T]) find(request []byte) (result T, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.entries {
		entry := &r.entries[i]
		if entry.request != "" && entry.request == string(request) {
			return entry.result, true
		}
	}
	return result, false
}
