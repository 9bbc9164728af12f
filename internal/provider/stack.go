package provider

// growStack gives the goroutine, in one step, the stack that a rendering needs. gRPC starts each call on a
// small one, which the runtime would otherwise copy several times as the checks go deeper.
//
//go:noinline
func growStack(index int) byte {
	var room [40 << 10]byte
	return room[index]
}
