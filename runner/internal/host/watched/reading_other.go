//go:build !linux

package watched

const noAccessTime = 0
