package containerd

// The tables, for the test that runs cases over them.
var (
	ValueRules   = valueRules
	IgnoredKeys  = &ignoredKeys
	Combinations = &combinations
)
