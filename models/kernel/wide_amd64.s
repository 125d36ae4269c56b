//go:build !purego

#include "textflag.h"

// These are the kernels of tile_amd64.s for AVX-512. A register holds a whole row of the tile, so it can have 12, in
// Z0 to Z11. Each sum is made in the same order, so the results are the same to the bit.

#define EACH_ROW(do) \
	do(Z0); do(Z1); do(Z2); do(Z3); do(Z4); do(Z5); do(Z6); do(Z7); do(Z8); do(Z9); do(Z10); do(Z11)

#define CLEAR(sums) VPXORD sums, sums, sums

// STEP multiplies a row of the panel by a value of each row. SI and R11 point into rows 0 and 6, and
// R8, R9 and R10 are the bytes in one, three and five rows.
#define SIX_ROWS(op, from, a, b, c, d, e, f) \
	op (from), Z12, a;        \
	op (from)(R8*1), Z12, b;  \
	op (from)(R8*2), Z12, c;  \
	op (from)(R9*1), Z12, d;  \
	op (from)(R8*4), Z12, e;  \
	op (from)(R10*1), Z12, f

#define STEP(op) \
	VMOVUPS (AX), Z12;                           \
	SIX_ROWS(op, SI, Z0, Z1, Z2, Z3, Z4, Z5);    \
	SIX_ROWS(op, R11, Z6, Z7, Z8, Z9, Z10, Z11); \
	ADDQ    $64, AX

#define FIND_ROWS \
	LEAQ (R8)(R8*2), R9;  \
	LEAQ (R8)(R8*4), R10; \
	LEAQ (SI)(R9*2), R11

#define FLOAT_STORE(sums) \
	VADDPS  (DI), sums, sums; \
	VMOVUPS sums, (DI);       \
	ADDQ    DX, DI

// func mulWideTile(dst *float32, dstStep int, a *float32, rowStep, colStep int, panel *float32, depth int)
TEXT ·mulWideTile(SB), NOSPLIT, $0-56
	MOVQ a+16(FP), SI
	MOVQ rowStep+24(FP), R8
	SHLQ $2, R8
	FIND_ROWS
	MOVQ colStep+32(FP), DX
	SHLQ $2, DX
	MOVQ panel+40(FP), AX
	MOVQ depth+48(FP), CX
	EACH_ROW(CLEAR)
	PCALIGN $32

loop:
	STEP(VFMADD231PS.BCST)
	ADDQ DX, SI
	ADDQ DX, R11
	DECQ CX
	JNZ  loop

	MOVQ dst+0(FP), DI
	MOVQ dstStep+8(FP), DX
	SHLQ $2, DX
	EACH_ROW(FLOAT_STORE)
	VZEROUPPER
	RET

#define INTEGER_STORE(sums) \
	VCVTDQ2PS   sums, sums;       \
	VMULPS.BCST (SI), sums, sums; \
	VFMADD213PS Z13, Z12, sums;   \
	VMOVUPS     sums, (DI);       \
	ADDQ        $4, SI;           \
	ADDQ        DX, DI;           \
	DECQ        BX;               \
	JZ          done

// func linearWideTile(dst *float32, dstStep int, x, panel *int16, inputs int, xScales, scales, bias *float32, rows int, prefetch *int16)
TEXT ·linearWideTile(SB), NOSPLIT, $0-80
	MOVQ x+16(FP), SI
	MOVQ panel+24(FP), AX
	MOVQ inputs+32(FP), R8
	SHLQ $1, R8
	FIND_ROWS
	MOVQ prefetch+72(FP), DI
	LEAQ (SI)(R8*1), CX // where the first row ends
	EACH_ROW(CLEAR)
	PCALIGN $32

loop:
	PREFETCHT1 (DI)
	STEP(VPDPWSSD.BCST)
	ADDQ       $16, DI
	ADDQ       $4, SI
	ADDQ       $4, R11
	CMPQ       SI, CX
	JNE        loop

	MOVQ    dst+0(FP), DI
	MOVQ    dstStep+8(FP), DX
	SHLQ    $2, DX
	MOVQ    xScales+40(FP), SI
	MOVQ    scales+48(FP), AX
	VMOVUPS (AX), Z12
	MOVQ    bias+56(FP), AX
	VMOVUPS (AX), Z13
	MOVQ    rows+64(FP), BX
	EACH_ROW(INTEGER_STORE)

done:
	VZEROUPPER
	RET
