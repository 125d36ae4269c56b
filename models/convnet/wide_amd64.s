#include "go_asm.h"
#include "textflag.h"

// This is computeAVX2 for AVX-512. A register holds a whole pixel of the tile, so Z0 to Z11 hold 12.

#define EACH_PIXEL(do) \
	do(Z0); do(Z1); do(Z2); do(Z3); do(Z4); do(Z5); do(Z6); do(Z7); do(Z8); do(Z9); do(Z10); do(Z11)

#define BIAS(sums) VMOVUPS (DX), sums

#define SIX_PIXELS(op, from, a, b, c, d, e, f) \
	op (from), Z12, a;       \
	op (from)(BX*1), Z12, b; \
	op (from)(BX*2), Z12, c; \
	op (from)(R9*1), Z12, d; \
	op (from)(BX*4), Z12, e; \
	op (from)(R10*1), Z12, f

// STEP applies the next weights. SI and DI point into pixels 0 and 6.
#define STEP(op) \
	ADDQ    $64, DX;                          \
	VMOVUPS (DX), Z12;                        \
	SIX_PIXELS(op, SI, Z0, Z1, Z2, Z3, Z4, Z5); \
	SIX_PIXELS(op, DI, Z6, Z7, Z8, Z9, Z10, Z11)

// Z16 to Z19 hold the activation's slope, offset, scale and shift, Z13 zeros and Z14 ones.
#define STORE(sums) \
	VMOVAPS     sums, Z12;       \
	VFMADD213PS Z17, Z16, Z12;   \
	VMAXPS      Z13, Z12, Z12;   \
	VMINPS      Z14, Z12, Z12;   \
	VMULPS      Z18, sums, sums; \
	VFMADD213PS Z19, Z12, sums;  \
	VMOVUPS     sums, (DI);      \
	LEAQ        (DI)(BX*4), DI

// func computeAVX512(t *tile, out *float32, outStep int, in, panel *float32)
TEXT ·computeAVX512(SB), NOSPLIT, $0-40
	MOVQ t+0(FP), AX
	MOVQ in+24(FP), R8
	MOVQ panel+32(FP), DX
	MOVQ tile_pixelStep(AX), BX
	SHLQ $2, BX
	LEAQ (BX)(BX*2), R9          // three pixels, in bytes
	LEAQ (BX)(BX*4), R10         // five
	MOVQ tile_rows(AX), R11
	MOVQ tile_rowStep(AX), R12
	MOVQ tile_tapStep(AX), R13
	EACH_PIXEL(BIAS)

row:
	MOVQ  R8, SI
	LEAQ  (R8)(R9*2), DI
	MOVQ  tile_run(AX), CX
	TESTQ R13, R13
	JNZ   depthwise
	PCALIGN $32

dense:
	STEP(VFMADD231PS.BCST)
	ADDQ $4, SI
	ADDQ $4, DI
	DECQ CX
	JNZ  dense
	JMP  next

depthwise:
	STEP(VFMADD231PS)
	LEAQ (SI)(R13*4), SI
	LEAQ (DI)(R13*4), DI
	DECQ CX
	JNZ  depthwise

next:
	LEAQ (R8)(R12*4), R8
	DECQ R11
	JNZ  row

	MOVQ         out+8(FP), DI
	MOVQ         outStep+16(FP), BX
	VBROADCASTSS (tile_activation+activation_slope)(AX), Z16
	VBROADCASTSS (tile_activation+activation_offset)(AX), Z17
	VBROADCASTSS (tile_activation+activation_scale)(AX), Z18
	VBROADCASTSS (tile_activation+activation_shift)(AX), Z19
	VPXORD       Z13, Z13, Z13
	VBROADCASTSS ·one(SB), Z14
	EACH_PIXEL(STORE)
	VZEROUPPER
	RET
