//go:build !purego

#include "textflag.h"

// FIND sets a register to the bits of the 16 bytes at an offset.
#define FIND(offset, found) \
	MOVOU    offset(SI), X5 \
	MOVO     X5, X6         \
	MOVO     X5, X7         \
	MOVO     X5, X8         \
	PCMPEQB  X0, X6         \
	PCMPEQB  X1, X7         \
	PCMPEQB  X2, X8         \
	PXOR     X3, X5         \
	MOVO     X4, X9         \
	PCMPGTB  X5, X9         \
	POR      X7, X6         \
	POR      X9, X8         \
	POR      X8, X6         \
	PMOVMSKB X6, found

// func find(s *Set, text *[Width]byte) uint64
TEXT ·find(SB), NOSPLIT, $0-24
	MOVQ  s+0(FP), DI
	MOVQ  text+8(FP), SI
	MOVOU 0(DI), X0  // a
	MOVOU 16(DI), X1 // b
	MOVOU 32(DI), X2 // c
	MOVOU 48(DI), X3 // flip
	MOVOU 64(DI), X4 // limit
	FIND(0, AX)
	FIND(16, BX)
	FIND(32, CX)
	FIND(48, DX)
	SHLQ  $16, BX
	SHLQ  $32, CX
	SHLQ  $48, DX
	ORQ   BX, AX
	ORQ   DX, CX
	ORQ   CX, AX
	MOVQ  AX, ret+16(FP)
	RET
