#include "textflag.h"

// func streamLines(dst, src *byte, lines int)
TEXT ·streamLines(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ lines+16(FP), CX

line:
	PREFETCHT1 4096(SI)
	MOVOU      (SI), X0
	MOVOU      16(SI), X1
	MOVOU      32(SI), X2
	MOVOU      48(SI), X3
	MOVNTO     X0, (DI)
	MOVNTO     X1, 16(DI)
	MOVNTO     X2, 32(DI)
	MOVNTO     X3, 48(DI)
	ADDQ       $64, SI
	ADDQ       $64, DI
	DECQ       CX
	JNZ        line
	SFENCE
	RET

// func streamWidenedLines(dst *int64, src *uint32, lines int)
TEXT ·streamWidenedLines(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ lines+16(FP), CX
	PXOR X4, X4

line:
	PREFETCHT1 4096(SI)
	MOVQ       (SI), X0
	MOVQ       8(SI), X1
	MOVQ       16(SI), X2
	MOVQ       24(SI), X3
	PUNPCKLLQ  X4, X0
	PUNPCKLLQ  X4, X1
	PUNPCKLLQ  X4, X2
	PUNPCKLLQ  X4, X3
	MOVNTO     X0, (DI)
	MOVNTO     X1, 16(DI)
	MOVNTO     X2, 32(DI)
	MOVNTO     X3, 48(DI)
	ADDQ       $32, SI
	ADDQ       $64, DI
	DECQ       CX
	JNZ        line
	SFENCE
	RET
