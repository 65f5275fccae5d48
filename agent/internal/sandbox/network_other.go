//go:build !linux

package sandbox

// Only Linux shows what a command does with the network.

func listeningPorts(int) (ours, others []int) { return nil, nil }

func watchNetwork(request) (stayedLocal func() bool) { return func() bool { return false } }
