//go:build !purego

#include "textflag.h"
#include "constants.h"

// func roundScaled(dst *int16, x *float32, n int, factor float32)
TEXT ·roundScaled(SB), NOSPLIT, $0-28
	MOVQ         dst+0(FP), DI
	MOVQ         x+8(FP), SI
	MOVQ         n+16(FP), CX
	VBROADCASTSS factor+24(FP), Y2

loop:
	VMULPS    (SI), Y2, Y0
	VMULPS    32(SI), Y2, Y1
	VCVTPS2DQ Y0, Y0
	VCVTPS2DQ Y1, Y1
	VPACKSSDW Y1, Y0, Y0
	VPERMQ    $0xD8, Y0, Y0 // packing interleaves the halves of its operands
	VMOVDQU   Y0, (DI)
	ADDQ      $64, SI
	ADDQ      $32, DI
	SUBQ      $16, CX
	JNZ       loop
	VZEROUPPER
	RET

// func dot(x, y *float32, n int) float32
TEXT ·dot(SB), NOSPLIT, $0-28
	MOVQ   x+0(FP), SI
	MOVQ   y+8(FP), DI
	MOVQ   n+16(FP), CX
	VXORPS Y0, Y0, Y0

loop:
	VMOVUPS      (SI), Y1
	VMULPS       (DI), Y1, Y1
	VADDPS       Y1, Y0, Y0
	ADDQ         $32, SI
	ADDQ         $32, DI
	SUBQ         $8, CX
	JNZ          loop
	VEXTRACTF128 $1, Y0, X1
	VADDPS       X1, X0, X0
	VHADDPS      X0, X0, X0
	VHADDPS      X0, X0, X0
	VMOVSS       X0, ret+24(FP)
	VZEROUPPER
	RET

// func addScaled(dst, x *float32, n int, factor float32)
TEXT ·addScaled(SB), NOSPLIT, $0-28
	MOVQ         dst+0(FP), DI
	MOVQ         x+8(FP), SI
	MOVQ         n+16(FP), CX
	VBROADCASTSS factor+24(FP), Y1

loop:
	VMOVUPS     (DI), Y0
	VFMADD231PS (SI), Y1, Y0
	VMOVUPS     Y0, (DI)
	ADDQ        $32, SI
	ADDQ        $32, DI
	SUBQ        $8, CX
	JNZ         loop
	VZEROUPPER
	RET

#define LOAD(n, y) VBROADCASTSS constants<>+(4*n)(SB), y

// HORNER sets sum to sum·x plus constant n.
#define HORNER(n, x, sum) LOAD(n, Y15); VFMADD213PS Y15, x, sum

// EXP sets Y2 to exp(Y0), as 2^n times 2^f with f from -1/2 to 1/2. It overwrites Y0 and Y1.
#define EXP \
	LOAD(0, Y15);          \
	VMAXPS    Y0, Y15, Y0; \
	LOAD(1, Y15);          \
	VMULPS    Y15, Y0, Y0; \
	VROUNDPS  $0, Y0, Y1;  \
	VSUBPS    Y1, Y0, Y0;  \
	LOAD(2, Y2);           \
	HORNER(3, Y0, Y2);     \
	HORNER(4, Y0, Y2);     \
	HORNER(5, Y0, Y2);     \
	HORNER(6, Y0, Y2);     \
	HORNER(7, Y0, Y2);     \
	HORNER(8, Y0, Y2);     \
	VCVTPS2DQ Y1, Y1;      \
	VPSLLD    $23, Y1, Y1; \
	VPADDD    Y1, Y2, Y2

// func expBelow(x *float32, n int, top float32)
TEXT ·expBelow(SB), NOSPLIT, $0-20
	MOVQ         x+0(FP), SI
	MOVQ         n+8(FP), CX
	VBROADCASTSS top+16(FP), Y3

loop:
	VMOVUPS (SI), Y0
	VSUBPS  Y3, Y0, Y0
	EXP
	VMOVUPS Y2, (SI)
	ADDQ    $32, SI
	SUBQ    $8, CX
	JNZ     loop
	VZEROUPPER
	RET

// GELU(x) is max(x, 0) less |x| times the normal distribution's tail beyond |x|.
// func gelu(x *float32, n int)
TEXT ·gelu(SB), NOSPLIT, $0-16
	MOVQ   x+0(FP), SI
	MOVQ   n+8(FP), CX
	LOAD(8, Y8)
	LOAD(15, Y9)
	LOAD(16, Y10)
	VXORPS Y11, Y11, Y11

loop:
	VMOVUPS      (SI), Y3
	VANDPS       Y10, Y3, Y4 // |x|
	VMULPS       Y3, Y3, Y0
	VMULPS       Y9, Y0, Y0
	EXP
	LOAD(9, Y5)
	VFMADD213PS  Y8, Y4, Y5
	VDIVPS       Y5, Y8, Y5  // t = 1/(1 + p|x|)
	LOAD(10, Y6)
	HORNER(11, Y5, Y6)
	HORNER(12, Y5, Y6)
	HORNER(13, Y5, Y6)
	HORNER(14, Y5, Y6)
	VMULPS       Y5, Y6, Y6
	VMULPS       Y2, Y6, Y6  // the tail
	VMAXPS       Y3, Y11, Y3
	VFNMADD231PS Y6, Y4, Y3
	VMOVUPS      Y3, (SI)
	ADDQ         $32, SI
	SUBQ         $8, CX
	JNZ          loop
	VZEROUPPER
	RET
