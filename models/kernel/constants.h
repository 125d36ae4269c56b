// The constants of EXP and gelu.
DATA constants<>+0(SB)/4, $-40.0 // leastExponent
DATA constants<>+4(SB)/4, $1.44269504089 // log2(e)
DATA constants<>+8(SB)/4, $0.000154035304 // the Taylor series of 2^f, from the sixth power down
DATA constants<>+12(SB)/4, $0.00133335581
DATA constants<>+16(SB)/4, $0.00961812911
DATA constants<>+20(SB)/4, $0.0555041087
DATA constants<>+24(SB)/4, $0.240226507
DATA constants<>+28(SB)/4, $0.693147181
DATA constants<>+32(SB)/4, $1.0
DATA constants<>+36(SB)/4, $0.2316419 // Abramowitz and Stegun 26.2.17: p, then b5 to b1 over the root of 2π
DATA constants<>+40(SB)/4, $0.530702714
DATA constants<>+44(SB)/4, $-0.726576013
DATA constants<>+48(SB)/4, $0.710706871
DATA constants<>+52(SB)/4, $-0.142248368
DATA constants<>+56(SB)/4, $0.127414796
DATA constants<>+60(SB)/4, $-0.5
DATA constants<>+64(SB)/4, $0x7fffffff
GLOBL constants<>(SB), RODATA|NOPTR, $68
