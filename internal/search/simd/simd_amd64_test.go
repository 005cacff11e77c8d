//go:build !purego

package simd

import (
	"testing"

	"golang.org/x/sys/cpu"
)

func TestMulAddIsRightWithoutAVX512(t *testing.T) {
	had := cpu.X86.HasAVX512F
	cpu.X86.HasAVX512F = false
	defer func() { cpu.X86.HasAVX512F = had }()
	checkMulAdd(t, mulAdd)
}
