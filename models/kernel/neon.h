// The NEON instructions that Go's assembler lacks. Each takes the numbers of its registers, the result's last,
// and works on four floats unless it says otherwise.
#define NEON(code, a, b, to) WORD $(code | (a)<<5 | (b)<<16 | (to))

#define ADD4(a, b, to)  NEON(0x4E20D400, a, b, to)
#define SUB4(a, b, to)  NEON(0x4EA0D400, a, b, to)
#define MUL4(a, b, to)  NEON(0x6E20DC00, a, b, to)
#define DIV4(a, b, to)  NEON(0x6E20FC00, a, b, to)
#define MAX4(a, b, to)  NEON(0x4E20F400, a, b, to)
#define ADD_PAIRS(a)    NEON(0x6E20D400, a, a, a)
#define ROUND(a, to)    NEON(0x4E218800, a, 0, to)
#define TO_INT(a, to)   NEON(0x4E21A800, a, 0, to)
#define TO_FLOAT(a, to) NEON(0x4E21D800, a, 0, to)

// These turn four 32-bit integers into the low or the high four of eight 16-bit ones.
#define NARROW_LOW(a, to)  NEON(0x0E614800, a, 0, to)
#define NARROW_HIGH(a, to) NEON(0x4E614800, a, 0, to)

// These add to four 32-bit sums the low or the high four 16-bit integers of a, times lane 0 or 1 of b, which is below 16.
#define MULADD_LOW(a, b, lane, to)  NEON(0x0F402000 | (lane)<<20, a, b, to)
#define MULADD_HIGH(a, b, lane, to) NEON(0x4F402000 | (lane)<<20, a, b, to)
