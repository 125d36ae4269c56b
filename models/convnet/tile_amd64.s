#include "go_asm.h"
#include "textflag.h"

// Y0 to Y11 hold the sums, two registers for each pixel. Y12 and Y13 hold the weights.

#define BIAS(lo, hi) \
	VMOVUPS (DX), lo; \
	VMOVUPS 32(DX), hi

#define WEIGHTS \
	ADDQ    $64, DX; \
	VMOVUPS (DX), Y12; \
	VMOVUPS 32(DX), Y13

#define DENSE(input, lo, hi) \
	VBROADCASTSS input, Y14; \
	VFMADD231PS  Y12, Y14, lo; \
	VFMADD231PS  Y13, Y14, hi

#define DEPTHWISE(inputLo, inputHi, lo, hi) \
	VFMADD231PS inputLo, Y12, lo; \
	VFMADD231PS inputHi, Y13, hi

// The stack holds the activation's offset, scale and shift; Y12 its slope, Y13 zeros and Y14 ones.
#define ACTIVATE(sum) \
	VMOVAPS     sum, Y15; \
	VFMADD213PS 0(SP), Y12, Y15; \
	VMAXPS      Y13, Y15, Y15; \
	VMINPS      Y14, Y15, Y15; \
	VMULPS      32(SP), sum, sum; \
	VFMADD213PS 64(SP), Y15, sum

#define STORE(lo, hi) \
	ACTIVATE(lo); \
	ACTIVATE(hi); \
	VMOVUPS lo, (DI); \
	VMOVUPS hi, 32(DI); \
	LEAQ    (DI)(BX*4), DI

DATA ·one+0(SB)/4, $1.0
GLOBL ·one(SB), RODATA|NOPTR, $4

// LOAD_ACTIVATION prepares for ACTIVATE, from the activation at an offset from AX.
#define LOAD_ACTIVATION(at) \
	VBROADCASTSS (at+activation_offset)(AX), Y12; \
	VBROADCASTSS (at+activation_scale)(AX), Y13; \
	VBROADCASTSS (at+activation_shift)(AX), Y14; \
	VMOVUPS      Y12, 0(SP); \
	VMOVUPS      Y13, 32(SP); \
	VMOVUPS      Y14, 64(SP); \
	VBROADCASTSS (at+activation_slope)(AX), Y12; \
	VXORPS       Y13, Y13, Y13; \
	VBROADCASTSS ·one(SB), Y14

// func activateAVX2(a *activation, x *float32, n int)
TEXT ·activateAVX2(SB), NOSPLIT, $96-24
	MOVQ a+0(FP), AX
	MOVQ x+8(FP), DI
	MOVQ n+16(FP), CX
	LOAD_ACTIVATION(0)

loop:
	VMOVUPS (DI), Y0
	ACTIVATE(Y0)
	VMOVUPS Y0, (DI)
	ADDQ    $32, DI
	SUBQ    $8, CX
	JNZ     loop
	VZEROUPPER
	RET

// func computeAVX2(t *tile, out *float32, outStep int, in, panel *float32)
TEXT ·computeAVX2(SB), NOSPLIT, $96-40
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
	BIAS(Y0, Y1)
	BIAS(Y2, Y3)
	BIAS(Y4, Y5)
	BIAS(Y6, Y7)
	BIAS(Y8, Y9)
	BIAS(Y10, Y11)

row:
	MOVQ  R8, SI
	MOVQ  tile_run(AX), CX
	TESTQ R13, R13
	JNZ   depthwise
	PCALIGN $32

dense:
	WEIGHTS
	DENSE((SI), Y0, Y1)
	DENSE((SI)(BX*1), Y2, Y3)
	DENSE((SI)(BX*2), Y4, Y5)
	DENSE((SI)(R9*1), Y6, Y7)
	DENSE((SI)(BX*4), Y8, Y9)
	DENSE((SI)(R10*1), Y10, Y11)
	ADDQ $4, SI
	DECQ CX
	JNZ  dense
	JMP  next

depthwise:
	WEIGHTS
	DEPTHWISE((SI), 32(SI), Y0, Y1)
	DEPTHWISE((SI)(BX*1), 32(SI)(BX*1), Y2, Y3)
	DEPTHWISE((SI)(BX*2), 32(SI)(BX*2), Y4, Y5)
	DEPTHWISE((SI)(R9*1), 32(SI)(R9*1), Y6, Y7)
	DEPTHWISE((SI)(BX*4), 32(SI)(BX*4), Y8, Y9)
	DEPTHWISE((SI)(R10*1), 32(SI)(R10*1), Y10, Y11)
	LEAQ (SI)(R13*4), SI
	DECQ CX
	JNZ  depthwise

next:
	LEAQ (R8)(R12*4), R8
	DECQ R11
	JNZ  row

	MOVQ out+8(FP), DI
	MOVQ outStep+16(FP), BX
	LOAD_ACTIVATION(tile_activation)
	STORE(Y0, Y1)
	STORE(Y2, Y3)
	STORE(Y4, Y5)
	STORE(Y6, Y7)
	STORE(Y8, Y9)
	STORE(Y10, Y11)
	VZEROUPPER
	RET
