//go:build !purego

#include "textflag.h"
#include "constants.h"
#include "neon.h"

// func roundScaled(dst *int16, x *float32, n int, factor float32)
TEXT ·roundScaled(SB), NOSPLIT, $0-28
	MOVD  dst+0(FP), R0
	MOVD  x+8(FP), R1
	MOVD  n+16(FP), R2
	FMOVS factor+24(FP), F2
	VDUP  V2.S[0], V2.S4

loop:
	VLD1.P 32(R1), [V0.S4, V1.S4]
	MUL4(0, 2, 0)
	MUL4(1, 2, 1)
	TO_INT(0, 0)
	TO_INT(1, 1)
	NARROW_LOW(0, 0)
	NARROW_HIGH(1, 0)
	VST1.P [V0.H8], 16(R0)
	SUB    $8, R2
	CBNZ   R2, loop
	RET

// func dot(x, y *float32, n int) float32
TEXT ·dot(SB), NOSPLIT, $0-28
	MOVD  x+0(FP), R0
	MOVD  y+8(FP), R1
	MOVD  n+16(FP), R2
	VMOVI $0, V0.B16
	VMOVI $0, V1.B16

loop:
	VLD1.P 32(R0), [V2.S4, V3.S4]
	VLD1.P 32(R1), [V4.S4, V5.S4]
	VFMLA  V4.S4, V2.S4, V0.S4
	VFMLA  V5.S4, V3.S4, V1.S4
	SUB    $8, R2
	CBNZ   R2, loop
	ADD4(0, 1, 0)
	ADD_PAIRS(0)
	ADD_PAIRS(0)
	FMOVS  F0, ret+24(FP)
	RET

// func addScaled(dst, x *float32, n int, factor float32)
TEXT ·addScaled(SB), NOSPLIT, $0-28
	MOVD  dst+0(FP), R0
	MOVD  x+8(FP), R1
	MOVD  n+16(FP), R2
	FMOVS factor+24(FP), F4
	VDUP  V4.S[0], V4.S4

loop:
	VLD1   (R0), [V0.S4, V1.S4]
	VLD1.P 32(R1), [V2.S4, V3.S4]
	VFMLA  V4.S4, V2.S4, V0.S4
	VFMLA  V4.S4, V3.S4, V1.S4
	VST1.P [V0.S4, V1.S4], 32(R0)
	SUB    $8, R2
	CBNZ   R2, loop
	RET

// LOAD_CONSTANTS puts constant n in V<16+n>, for n up to 15, and the last in V15.
#define LOAD_CONSTANTS \
	MOVD    $constants<>(SB), R3;                     \
	VLD4R.P 16(R3), [V16.S4, V17.S4, V18.S4, V19.S4]; \
	VLD4R.P 16(R3), [V20.S4, V21.S4, V22.S4, V23.S4]; \
	VLD4R.P 16(R3), [V24.S4, V25.S4, V26.S4, V27.S4]; \
	VLD4R.P 16(R3), [V28.S4, V29.S4, V30.S4, V31.S4]; \
	VLD1R   (R3), [V15.S4]

// HORNER sets next to sum·x plus a constant.
#define HORNER(constant, x, sum, next) \
	VMOV  constant.B16, next.B16; \
	VFMLA x.S4, sum.S4, next.S4

// EXP sets V2 to exp(V0), as 2^n times 2^f with f from -1/2 to 1/2. It overwrites V0, V1 and V7.
#define EXP \
	MAX4(0, 16, 0);           \
	MUL4(0, 17, 0);           \
	ROUND(0, 1);              \
	SUB4(0, 1, 0);            \
	HORNER(V19, V0, V18, V7); \
	HORNER(V20, V0, V7, V2);  \
	HORNER(V21, V0, V2, V7);  \
	HORNER(V22, V0, V7, V2);  \
	HORNER(V23, V0, V2, V7);  \
	HORNER(V24, V0, V7, V2);  \
	TO_INT(1, 1);             \
	VSHL $23, V1.S4, V1.S4;   \
	VADD V1.S4, V2.S4, V2.S4

// func expBelow(x *float32, n int, top float32)
TEXT ·expBelow(SB), NOSPLIT, $0-20
	MOVD  x+0(FP), R0
	MOVD  n+8(FP), R2
	FMOVS top+16(FP), F3
	VDUP  V3.S[0], V3.S4
	LOAD_CONSTANTS

loop:
	VLD1   (R0), [V0.S4]
	SUB4(0, 3, 0)
	EXP
	VST1.P [V2.S4], 16(R0)
	SUB    $4, R2
	CBNZ   R2, loop
	RET

// GELU(x) is max(x, 0) less |x| times the normal distribution's tail beyond |x|.
// func gelu(x *float32, n int)
TEXT ·gelu(SB), NOSPLIT, $0-16
	MOVD  x+0(FP), R0
	MOVD  n+8(FP), R2
	VMOVI $0, V8.B16
	LOAD_CONSTANTS

loop:
	VLD1   (R0), [V3.S4]
	VAND   V15.B16, V3.B16, V4.B16 // |x|
	MUL4(3, 3, 0)
	MUL4(0, 31, 0)
	EXP
	HORNER(V24, V4, V25, V5)
	DIV4(24, 5, 5)                 // t = 1/(1 + p|x|)
	HORNER(V27, V5, V26, V7)
	HORNER(V28, V5, V7, V6)
	HORNER(V29, V5, V6, V7)
	HORNER(V30, V5, V7, V6)
	MUL4(6, 5, 6)
	MUL4(6, 2, 6)                  // the tail
	MAX4(3, 8, 3)
	VFMLS  V6.S4, V4.S4, V3.S4
	VST1.P [V3.S4], 16(R0)
	SUB    $4, R2
	CBNZ   R2, loop
	RET
